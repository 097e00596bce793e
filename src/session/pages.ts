import {
  METHOD_NOT_FOUND,
  ProtocolError,
  specTypeSchemas,
  type Tool,
} from '@modelcontextprotocol/client';
import * as t from 'io-ts';
import { catchError, defer, map, of, throwError, type Observable } from 'rxjs';
import { describeErrors } from '../core/decoding.js';
import { messageOf } from '../core/errors.js';
import type { ListItems, ListKind, Page } from '../core/session.js';
import { excerpt, isRecord } from '../core/values.js';
import { mentionsHeader, mirroredArguments } from '../transports/http/protocolHeaders.js';
import { ask, UNCHECKED, type Channel } from './channel.js';
import type { Exchange } from './wire.js';

const hint = t.boolean;
const toolCodec = t.intersection([
  t.type({
    name: t.string,
    inputSchema: t.partial(
      { type: t.literal('object'), properties: t.UnknownRecord, required: t.array(t.string) },
      'a JSON Schema of type "object"',
    ),
  }),
  t.partial({
    title: t.string,
    description: t.string,
    outputSchema: t.UnknownRecord,
    annotations: t.partial(
      {
        title: t.string,
        readOnlyHint: hint,
        destructiveHint: hint,
        idempotentHint: hint,
        openWorldHint: hint,
      },
      'an object',
    ),
    icons: t.array(t.type({ src: t.string })),
    execution: t.UnknownRecord,
    _meta: t.UnknownRecord,
  }),
]);

/** Servers in languages without `undefined` send `null` for what they leave out. */
function withoutNulls(item: unknown): unknown {
  if (!isRecord(item)) return item;
  const present = Object.entries(item).filter(([, value]) => value !== null);
  const tidy = (key: string, value: unknown) =>
    key === 'annotations' || key === 'inputSchema' ? withoutNulls(value) : value;
  return Object.fromEntries(present.map(([key, value]) => [key, tidy(key, value)]));
}

function checkTool(item: unknown): string | undefined {
  if (toolCodec.is(item)) return item.name === '' ? 'its name is empty' : undefined;
  const decoded = toolCodec.decode(item);
  return decoded._tag === 'Left' ? describeErrors(decoded.left).join('; ') : undefined;
}

const checkAs = (type: 'Resource' | 'ResourceTemplate' | 'Prompt') => (item: unknown) =>
  specTypeSchemas[type]['~standard'].validate(item).issues?.[0]?.message;

/** For each list: its request, and a check that says what is wrong with an item. */
const LISTS = {
  tools: { method: 'tools/list', check: checkTool },
  resources: { method: 'resources/list', check: checkAs('Resource') },
  resourceTemplates: { method: 'resources/templates/list', check: checkAs('ResourceTemplate') },
  prompts: { method: 'prompts/list', check: checkAs('Prompt') },
};

function headerProblem(tool: Tool): string | undefined {
  try {
    if (mentionsHeader(tool.inputSchema)) mirroredArguments(tool);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function keepValid<K extends ListKind>({ host, wire, faults }: Channel, kind: K, items: unknown[]) {
  const { check } = LISTS[kind];
  const mirrors = kind === 'tools' && wire.modern && wire.streamPerRequest;
  const valid: ListItems[K][] = [];
  for (const raw of items) {
    const sound = check(raw) === undefined;
    const item = sound ? raw : withoutNulls(raw);
    const problem =
      (sound ? undefined : check(item)) ?? (mirrors ? headerProblem(item as Tool) : undefined);
    if (problem === undefined) valid.push(item as ListItems[K]);
    else {
      const name =
        isRecord(item) && typeof item.name === 'string' ? `"${excerpt(item.name)}"` : 'an entry';
      host.warn(faults.secrets.redact(`Skipped ${name} in the list of ${kind}: ${problem}.`));
    }
  }
  return valid;
}

/** One page of a list, each item checked by itself. A server that lacks the list has an empty one. */
export function fetchPage<K extends ListKind>(
  channel: Channel,
  kind: K,
  cursor: string | undefined,
): Observable<Page<K>> {
  const { method } = LISTS[kind];
  const params = cursor === undefined ? {} : { cursor };
  return defer(() => {
    const list: Exchange['list'] = { kind };
    const send = ask(
      channel,
      method,
      (options) => channel.client.request({ method, params }, UNCHECKED, options),
      { list },
    );
    return send.pipe(
      map(({ nextCursor }) => {
        if (!Array.isArray(list.items))
          throw channel.faults.make('protocol', `answered ${method} without a list.`);
        const items = keepValid(channel, kind, list.items);
        return typeof nextCursor === 'string' && nextCursor ? { items, nextCursor } : { items };
      }),
    );
  }).pipe(
    catchError((error: unknown) => {
      const { cause } = error as Error;
      const lacking = cause instanceof ProtocolError && cause.code === METHOD_NOT_FOUND;
      return lacking ? of({ items: [] }) : throwError(() => error);
    }),
  );
}
