// What the handler and the store say to each other. A page loads this file, so it imports none of the client.
import { mayHoldBigInt, parseExact } from '../data/json.js';
import { sameData } from '../data/values.js';
import type { DurableAnswer, DurableCall } from '../durable/types.js';
import type { ClientStatus, McpErrorCode } from '../index.js';
import type { ToolEntry } from '../store/state.js';
import { applyChange, listChange, type ListChange } from './listChange.js';

/** One user's part of a backend. Whatever a change leaves as it was keeps its identity. */
export interface RemoteState {
  /** `connecting` until the whole state has first come. While `offline`, the rest is as it last was. */
  readonly link: 'connecting' | 'live' | 'offline';
  /** Present while the backend refuses this page, which is then `offline` and has no data. */
  readonly refusal?: 'unauthorized' | 'denied';
  /** By name, as in a view's `status$`. */
  readonly connections: ClientStatus;
  readonly tools: readonly ToolEntry[];
  /** Oldest first, with those that have ended. */
  readonly calls: readonly DurableCall[];
}

/** What the backend knows of the state. `tools` is absent while a slow server holds up the first list. */
export type BackendState = Pick<RemoteState, 'connections' | 'calls'> &
  Partial<Pick<RemoteState, 'tools'>>;

/** One event of the stream. The first describes the change from {@link NOTHING}. An empty one is a heartbeat. */
export interface Change {
  readonly connections?: ClientStatus;
  readonly tools?: ListChange<ToolEntry>;
  readonly calls?: ListChange<DurableCall>;
}

/** The body of a POST. The response has the call, or a {@link Failure}. */
export type Action =
  | { action: 'answer'; id: string; questionId: string; value: DurableAnswer }
  | { action: 'cancel'; id: string }
  | { action: 'run'; id?: string; name: string; args?: object };

/** The body of a response with an error status. */
export interface Failure {
  readonly error: { readonly code: McpErrorCode; readonly message: string };
}

/** JSON under a type that a framework's own body parser leaves alone, which would use up the body and round its integers. */
export const ACTION_TYPE = 'application/vnd.rxmcp+json';

/** The longest that a stream is silent. Proxies commonly drop one after 30 to 60 s. */
export const HEARTBEAT_MS = 15_000;

/** The state that each stream starts from. */
export const NOTHING: BackendState = { connections: {}, calls: [] };

/** What has to be sent to a page that has `before`. Members that have not changed are `undefined`. */
export function changeOf(before: BackendState, next: BackendState): Change {
  const firstList = before.tools ? undefined : [];
  return {
    connections: sameData(before.connections, next.connections) ? undefined : next.connections,
    tools: next.tools && (listChange(before.tools ?? [], next.tools, 'name') ?? firstList),
    calls: listChange(before.calls, next.calls, 'id'),
  };
}

function keepingSame(before: ClientStatus, next: ClientStatus): ClientStatus {
  const entries = Object.entries(next).map(([name, status]) => {
    const old = before[name];
    return [name, old && sameData(old, status) ? old : status] as const;
  });
  return Object.fromEntries(entries);
}

/** The state after a change. */
export function withChange(before: BackendState, change: Change): BackendState {
  const { connections, tools, calls } = change;
  return {
    connections: connections ? keepingSame(before.connections, connections) : before.connections,
    tools: tools ? applyChange(before.tools ?? [], tools) : before.tools,
    calls: applyChange(before.calls, calls),
  };
}

/** Only arguments and structured content have `bigint`s. A large number elsewhere, as in a schema, stays a `number`. */
function withDigits<Call extends Partial<DurableCall>>(plain: Call, exact: Call): Call {
  const { args, result, questions } = exact;
  const { structuredContent } = result ?? {};
  const approvalsExact = questions?.map((question, at) =>
    question.type === 'approval' ? question : plain.questions?.[at],
  );
  return {
    ...plain,
    ...(args && { args }),
    ...(questions && { questions: approvalsExact }),
    ...(structuredContent !== undefined && { result: { ...plain.result, structuredContent } }),
  };
}

/** Parses the reply to an action. */
export const parseCall = (text: string): DurableCall =>
  withDigits(JSON.parse(text) as DurableCall, parseExact(text) as DurableCall);

/** Parses an event of the stream. */
export function parseChange(text: string): Change {
  const plain = JSON.parse(text) as Change;
  if (!plain.calls || !mayHoldBigInt(text)) return plain;
  const exact = (parseExact(text) as Change).calls ?? [];
  const calls = plain.calls.map((piece, at) => {
    const twin = exact[at];
    if (Array.isArray(piece) || !twin || Array.isArray(twin)) return piece;
    return { ...piece, members: withDigits(piece.members, twin.members) };
  });
  return { ...plain, calls };
}
