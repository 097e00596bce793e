import type { CallProgressEvent, ConnectionStatus, McpEvent } from '../index.js';
import { isEvent } from './isEvent.js';
import { sameJson, withTools } from './sharing.js';
import { initialState, type CallEntry, type LogEntry, type McpState } from './state.js';
import { defined } from '../data/values.js';

const MAX_LOGS = 200;

function setStatus(state: McpState, name: string, status: ConnectionStatus): McpState {
  const { connections } = state;
  if (Object.hasOwn(connections, name) && sameJson(connections[name], status)) return state;
  return { ...state, connections: { ...connections, [name]: status } };
}

function removeConnection(state: McpState, name: string): McpState {
  const withoutTools = setTools(state, name, []);
  if (!Object.hasOwn(state.connections, name)) return withoutTools;
  const others = Object.entries(state.connections).filter(([other]) => other !== name);
  return { ...withoutTools, connections: Object.fromEntries(others) };
}

function setTools(
  state: McpState,
  connection: string,
  share: Extract<McpEvent, { type: 'tools' }>['tools'],
): McpState {
  // Servers answer in any order; the list keeps the order of `connections`, with local tools last.
  const ranks = new Map(Object.keys(state.connections).map((name, rank) => [name, rank]));
  const rank = (name: string) => ranks.get(name) ?? ranks.size;
  const tools = [
    ...state.tools.filter((tool) => tool.connection !== connection),
    ...share.map(({ name, definition }) => ({ name, connection, definition })),
  ];
  return withTools(
    state,
    tools.sort((a, b) => rank(a.connection) - rank(b.connection)),
  );
}

// Progress of an unknown call adds it: the store was attached after that call began.
function setCall(state: McpState, event: CallEntry | CallProgressEvent): McpState {
  const { callId, connection, tool, progress, total, message } = event;
  const entry = defined({ callId, connection, tool, progress, total, message });
  const at = state.calls.findIndex((call) => call.callId === callId);
  if (at === -1) return { ...state, calls: [...state.calls, entry] };
  return sameJson(state.calls[at], entry)
    ? state
    : { ...state, calls: state.calls.with(at, entry) };
}

function endCall(state: McpState, callId: number): McpState {
  const calls = state.calls.filter((call) => call.callId !== callId);
  return calls.length === state.calls.length ? state : { ...state, calls };
}

// A broken catalog reaches a store twice, as a warning and as the error of `tools$`.
function addWarning(state: McpState, connection: string, message: string): McpState {
  const last = state.logs.at(-1);
  const repeated =
    last?.type === 'warning' && last.connection === connection && last.data === message;
  return repeated
    ? state
    : addLog(state, { type: 'warning', connection, level: 'warning', data: message });
}

function addLog(state: McpState, line: Omit<LogEntry, 'id'>): McpState {
  const { type, connection, level, logger, data } = line;
  const id = (state.logs.at(-1)?.id ?? 0) + 1;
  const entry = defined({ id, type, connection, level, logger, data });
  return { ...state, logs: [...state.logs.slice(1 - MAX_LOGS), entry] };
}

/**
 * Folds a client's `events$` into an {@link McpState}.
 *
 * @remarks
 * It is pure and ignores foreign actions, so it serves as a Redux or NgRx slice reducer as it is.
 * `events$` does not replay: subscribe right after creating the client, or use {@link createMcpStore}.
 *
 * @example
 * ```ts
 * mcp.events$.pipe(scan(reducer, initialState));
 * ```
 */
export function reducer(
  state: McpState = initialState,
  event: McpEvent | { readonly type: string },
): McpState {
  if (!isEvent(event)) return state;
  switch (event.type) {
    case 'status':
      return setStatus(state, event.connection, event.status);
    case 'connection-removed':
      return removeConnection(state, event.connection);
    case 'tools':
      return setTools(state, event.connection, event.tools);
    case 'call-start':
    case 'progress':
      return setCall(state, event);
    case 'call-end':
      return endCall(state, event.callId);
    case 'log':
      return addLog(state, event);
    case 'stderr':
      return addLog(state, { ...event, level: 'info', data: event.text });
    case 'warning':
      return addWarning(state, event.connection, event.message);
  }
}
