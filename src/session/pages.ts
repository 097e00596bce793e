import type { Tool } from '@modelcontextprotocol/client';
import { either } from 'fp-ts';
import type * as t from 'io-ts';
import { catchError, map, of, type Observable } from 'rxjs';
import { messageOf } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import { isTooDeep, MAX_DEPTH } from '../data/nesting.js';
import { RPC } from '../model/rpcCodes.js';
import type { ListItems, ListKind, Page } from '../model/session.js';
import { excerpt } from '../data/text.js';
import { isRecord } from '../data/values.js';
import { mentionsHeader, mirroredArguments } from '../transports/http/protocolHeaders.js';
import type { Channel } from './channel.js';
import * as codecs from './messageCodecs.js';
import { readAs, repairWarner } from './repair.js';

const MAX_NAME_LENGTH = 1024;
/** How many of a page's bad items get a warning of their own. */
const MAX_NAMED = 20;
/** After this many bad items, the rest of a page is not worth reading. */
const MAX_SKIPPED = 1000;
/** One more than a list may have, so that the cut is noticed. */
const MAX_READ = 100_001;

const LISTS: Record<ListKind, { method: string; codec: t.Mixed }> = {
  tools: { method: 'tools/list', codec: codecs.tool },
  resources: { method: 'resources/list', codec: codecs.resource },
  resourceTemplates: { method: 'resources/templates/list', codec: codecs.resourceTemplate },
  prompts: { method: 'prompts/list', codec: codecs.prompt },
  skills: { method: 'skills/list', codec: codecs.skill },
  events: { method: 'events/list', codec: codecs.eventType },
};

function toolProblem({ rpc }: Channel, tool: Tool): string | undefined {
  if (tool.name === '') return 'its name is empty';
  if (tool.name.length > MAX_NAME_LENGTH) return `its name is over ${MAX_NAME_LENGTH} characters`;
  try {
    const mirrors = rpc.isModern && rpc.link.streamPerRequest;
    if (mirrors && mentionsHeader(tool.inputSchema)) mirroredArguments(tool);
    return undefined;
  } catch (error) {
    return messageOf(error);
  }
}

function keepValid<K extends ListKind>(channel: Channel, kind: K, items: readonly unknown[]) {
  const { host, faults } = channel;
  const onRepair = repairWarner(host, `the list of ${kind}`);
  const valid: ListItems[K][] = [];
  const take = (raw: unknown): string | undefined => {
    if (isTooDeep(raw)) return `it is nested more than ${MAX_DEPTH} levels deep`;
    const read = readAs<unknown>(LISTS[kind].codec, raw, onRepair);
    if (either.isLeft(read)) return read.left;
    // An event type has a name and an input schema, under a tool's rules.
    const isToolLike = kind === 'tools' || kind === 'events';
    const problem = isToolLike ? toolProblem(channel, read.right as Tool) : undefined;
    if (problem === undefined) valid.push(read.right as ListItems[K]);
    return problem;
  };

  let skipped = 0;
  for (const raw of items) {
    if (skipped === MAX_SKIPPED || valid.length === MAX_READ) break;
    const problem = take(raw);
    if (problem === undefined || ++skipped > MAX_NAMED) continue;
    const name = isRecord(raw) && typeof raw.name === 'string' && faults.secrets.redact(raw.name);
    const shown = name === false ? 'an entry' : `"${excerpt(name)}"`;
    host.warn(`Skipped ${shown} in the list of ${kind}: ${problem}.`);
  }
  if (skipped > MAX_NAMED)
    host.warn(`Skipped ${items.length - valid.length} entries of the list of ${kind} in all.`);
  return valid;
}

/** One page of a list, each item checked by itself. A server that lacks the list has an empty one. */
export function fetchPage<K extends ListKind>(
  channel: Channel,
  kind: K,
  cursor: string | undefined,
): Observable<Page<K>> {
  const { rpc, check, faults, host } = channel;
  const { method } = LISTS[kind];
  return rpc.request(method, cursor === undefined ? {} : { cursor }).pipe(
    map(({ [kind]: items, nextCursor, ttlMs }): Page<K> => {
      if (items === null) repairWarner(host, `the list of ${kind}`)(kind, 'null');
      else if (!Array.isArray(items))
        throw faults.make('protocol', `answered ${method} without a list.`);
      if (check.checkMethod === undefined || check.checkMethod === 'ping')
        check.checkMethod = method;
      return {
        items: keepValid(channel, kind, (items ?? []) as unknown[]),
        ...(typeof nextCursor === 'string' && { nextCursor }),
        ...(typeof ttlMs === 'number' && ttlMs >= 0 && { ttlMs }),
      };
    }),
    catchError((error: unknown) =>
      Fault.traitsOf(error).rpcCode === RPC.methodNotFound
        ? of({ items: [] })
        : check.explain(error),
    ),
  );
}
