import type { Dispatcher } from 'undici';
import { memoize } from '../../data/memoize.js';
import { isLoopback } from './isLoopback.js';

// Where every version of undici, Node's own included, keeps what `setGlobalDispatcher` was given.
// The first takes the callbacks that we pass; newer versions put a wrapper of the second there.
const GLOBAL = Symbol.for('undici.globalDispatcher.1');
const NEWER_GLOBAL = Symbol.for('undici.globalDispatcher.2');

/** Whether this is the plain agent that the first `fetch` installs. In doubt it is not, and so is honoured. */
const isStock = memoize((dispatcher: object): boolean => {
  const own = (name: string): unknown =>
    Object.getOwnPropertySymbols(dispatcher)
      .filter(({ description }) => description === name)
      .map((key) => Reflect.get(dispatcher, key) as unknown)[0];
  const options = own('options');
  return (
    dispatcher.constructor?.name === 'Agent' &&
    (own('factory') as { name?: string } | undefined)?.name === 'defaultFactory' &&
    options !== undefined &&
    Object.values(options ?? {}).every((value) => value === undefined || value === Infinity)
  );
});

const hasOwnDispatch = (dispatcher: object) =>
  Reflect.get(dispatcher, 'dispatch') !==
  Reflect.get(Object.getPrototypeOf(dispatcher) ?? {}, 'dispatch');

/** The global dispatcher, if the application has set one: for mutual TLS, a proxy or a mock. */
export function appDispatcher(url: URL): Dispatcher | undefined {
  const globals = globalThis as Partial<Record<symbol, Dispatcher>>;
  const dispatcher = globals[GLOBAL];
  if (!dispatcher) return undefined;
  const isWrapper = dispatcher.constructor?.name === 'Dispatcher1Wrapper';
  const inner = (isWrapper && globals[NEWER_GLOBAL]) || dispatcher;
  // The one that applies HTTP_PROXY, which Node sets under NODE_USE_ENV_PROXY.
  if (inner.constructor?.name === 'EnvHttpProxyAgent' && isLoopback(url)) return undefined;
  return isStock(inner) && !hasOwnDispatch(inner) ? undefined : dispatcher;
}
