import type { GetPromptResult } from '@modelcontextprotocol/client';
import { catchError, concatWith, distinctUntilChanged, EMPTY, map, merge, of, skip } from 'rxjs';
import { switchMap, take, takeUntil, throwError, type Observable } from 'rxjs';
import { McpClientError, messageOf } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import { RPC } from '../model/rpcCodes.js';
import type { ListCapability, ListKind, Page, RequestResults, Session } from '../model/session.js';
import type { SessionHost } from '../model/session.js';
import { checkValue } from '../schema/checkValue.js';
import type { FakeServerOptions, FakeToolSpec, Scripted } from './fakeOptions.js';
import { answersTo, type FakeCalls } from './fakeCalls.js';
import type { ToolScript } from './toolScript.js';

type Faked = Exclude<ListCapability, 'events'>;
type Entries<K extends Faked> = FakeServerOptions[K] extends Scripted<infer T> | undefined
  ? ReadonlyMap<string, T>
  : never;

/** A fake server's state, which its sessions share. Each stream replays. */
export type FakeState = { readonly [K in Faked]?: Observable<Entries<K>> };

const specOf = (tool: FakeToolSpec | ToolScript): FakeToolSpec =>
  typeof tool === 'function' ? { run: tool } : tool;

/** One session with a fake. It ends when `lost$` errors. */
export function fakeSession(
  host: SessionHost,
  state: FakeState,
  calls: FakeCalls,
  lost$: Observable<never>,
): Session {
  const { name } = host;
  const { tools = of(new Map<never, never>()), resources, prompts } = state;
  const refusal = (text: string, cause?: unknown) =>
    new Fault(name, 'protocol', `answered with an error: ${text}`, { cause });
  const asRefusal = <T>() =>
    catchError<T, never>((error: unknown) => {
      throw error instanceof McpClientError ? error : refusal(messageOf(error), error);
    });
  const cutOff = () => new Fault(name, 'interrupted', 'was lost during a request.');
  const untilLost = <T>(source$: Observable<T>) =>
    source$.pipe(takeUntil(lost$.pipe(catchError(() => throwError(cutOff)))));

  const lookUp = <T>(entries$: Observable<ReadonlyMap<string, T>> = EMPTY, key: string) =>
    entries$.pipe(
      take(1),
      map((entries) => {
        if (!entries.has(key)) throw refusal(`"${key}" is unknown`);
        return entries.get(key) as T;
      }),
    );
  const listed = <T, R>(
    entries$: Observable<ReadonlyMap<string, T>> | undefined,
    describe: (key: string, value: T) => R,
  ) =>
    (entries$ ?? of(new Map<string, T>())).pipe(
      take(1),
      map((entries) => ({ items: [...entries].map(([key, value]) => describe(key, value)) })),
    );

  const pages: { [K in ListKind]: Observable<Page<K>> } = {
    tools: listed(tools, (tool, spec) => {
      const { run, task, ...definition } = specOf(spec);
      return { name: tool, inputSchema: { type: 'object' as const }, ...definition };
    }),
    resources: listed(resources, (uri) => ({ uri, name: uri })),
    resourceTemplates: of({ items: [] }),
    prompts: listed(prompts, (prompt) => ({ name: prompt })),
    skills: of({ items: [] }),
    events: of({ items: [] }),
  };

  const requests: {
    [M in keyof RequestResults]: (
      params: Readonly<Record<string, unknown>>,
    ) => Observable<RequestResults[M]>;
  } = {
    'resources/read': ({ uri }) =>
      lookUp(resources, String(uri)).pipe(
        map((text) => ({ contents: [{ uri: String(uri), text }] })),
      ),
    'prompts/get': (params) =>
      lookUp(prompts, String(params.name)).pipe(
        map((prompt) =>
          typeof prompt === 'string'
            ? prompt
            : prompt((params.arguments ?? {}) as Record<string, string>),
        ),
        map((text): GetPromptResult =>
          typeof text === 'string'
            ? { messages: [{ role: 'user', content: { type: 'text', text } }] }
            : text,
        ),
      ),
    'completion/complete': () => throwError(() => refusal('a fake has no completions')),
  };

  const changesOf = (capability: ListCapability, entries$: Observable<unknown> = EMPTY) =>
    entries$.pipe(
      skip(1),
      map(() => capability),
    );

  return {
    initializeResult: {
      protocolVersion: '2025-11-25',
      serverInfo: { name, version: '1.0.0' },
      capabilities: {
        tools: { listChanged: true },
        logging: {},
        ...(resources && { resources: { listChanged: true, subscribe: true } }),
        ...(prompts && { prompts: { listChanged: true } }),
      },
    },
    lost$,
    changes$: merge(
      changesOf('tools', tools),
      changesOf('resources', resources),
      changesOf('prompts', prompts),
    ),
    announces: () => true,
    checkOutput: (schema, value) => checkValue(schema, value, 'output'),
    page: (kind) => untilLost(pages[kind]),
    request: (method, params) =>
      untilLost<object>(
        Object.hasOwn(requests, method)
          ? requests[method as keyof RequestResults](params)
          : throwError(() =>
              refusal(`a fake has no ${method}`).with({ rpcCode: RPC.methodNotFound }),
            ),
      ),
    call: (request) =>
      lookUp(tools, request.definition.name).pipe(
        switchMap((tool) =>
          calls.run(specOf(tool), request, (events$) =>
            untilLost(events$.pipe(concatWith(throwError(cutOff)))),
          ),
        ),
        asRefusal(),
      ),
    answer: (round, caller) =>
      answersTo(host, round.inputRequests, caller).pipe(
        map((inputResponses) => ({ ...round, inputResponses })),
        asRefusal(),
      ),
    followTask: (task, request) => untilLost(calls.follow(host, task, request)).pipe(asRefusal()),
    cancelTask: (task) => calls.cancel(task),
    watch: (uri) =>
      (resources ?? EMPTY).pipe(
        map((texts) => texts.get(uri)),
        distinctUntilChanged(),
      ),
    setLogLevel: () => of(undefined),
    rootsChanged: () => undefined,
  };
}
