import { Observable } from 'rxjs';
import { addIfNew } from '../data/values.js';
import { serverBehind, type Warn } from './serverBehind.js';
import type { McpTool } from './tool.js';

// Operators see only a stream of tools. So a server's tool carries the way to its connection's
// warnings, and for any other tool the stream carries the way to the client's.

const WARN = Symbol('warn');

type Warning<T> = Observable<T> & { readonly [WARN]?: Warn };

/** The same stream. The operator that is applied to it sends its warnings about local tools to `warn`. */
export function warningTo<T>(warn: Warn | undefined, source$: Observable<T>): Observable<T> {
  if (!warn) return source$;
  return Object.assign(new Observable<T>((subscriber) => source$.subscribe(subscriber)), {
    [WARN]: warn,
  });
}

/** Where the warnings about a stream's local tools go. Outside a client, nowhere. */
export function warnerOf<T>(source$: Observable<T>): Warn | undefined {
  return (source$ as Warning<T>)[WARN];
}

/** Makes the function that gives each tool its `warn`, which passes no text on twice. */
export function toolWarnings(): (tool: McpTool, fallback: Warn | undefined) => Warn {
  let given: WeakMap<McpTool, Set<string>> | undefined;
  return (tool, fallback) => (message) => {
    const messages = (given ??= new WeakMap()).get(tool) ?? new Set();
    given.set(tool, messages);
    if (addIfNew(messages, message)) (serverBehind(tool.connection)?.warn ?? fallback)?.(message);
  };
}
