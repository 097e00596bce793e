import type { McpEvent } from '../index.js';

// Names such as `log` and `status` are likely action types in any app, so the type alone is no proof.
const telltales = new Map<string, string>(
  Object.entries({
    status: 'status',
    'connection-removed': 'connection',
    tools: 'tools',
    'call-start': 'callId',
    progress: 'callId',
    'call-end': 'callId',
    log: 'level',
    stderr: 'text',
    warning: 'message',
  } satisfies Record<McpEvent['type'], string>),
);

/** Tells rxmcp's events from the other actions of a store. */
export function isEvent(action: { readonly type: string }): action is McpEvent {
  const telltale = telltales.get(action.type);
  return telltale !== undefined && telltale in action && 'connection' in action;
}
