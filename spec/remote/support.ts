import { filter, firstValueFrom } from 'rxjs';
import { createRemoteStore } from '../../src/remote/index.js';
import { onCleanUp } from '../support/servers.js';

export const ADDRESS = 'http://app.test/api/mcp';

/** A store that `cleanUp` closes. `when` resolves with its first state that passes a test. */
export function pageAt(url, options?) {
  const store = createRemoteStore(url, options);
  onCleanUp(store.close);
  const when = (test) => firstValueFrom(store.state$.pipe(filter(test)));
  return { ...store, when, live: () => when(({ link }) => link === 'live') };
}

/** A store whose requests go straight to a handler. */
export const pageOf = (handler) =>
  pageAt(ADDRESS, { fetch: (url, init) => handler(new Request(url, init)) });

/** Opens a handler's stream, and gives a function that reads the text of its next event. */
export async function eventsOf(handler) {
  const reader = (await handler(new Request(ADDRESS))).body.getReader();
  onCleanUp(() => reader.cancel());
  return async () => new TextDecoder().decode((await reader.read()).value);
}

export const post = (body, headers = {}, url = ADDRESS) =>
  new Request(url, {
    method: 'POST',
    headers: { 'content-type': 'application/json', ...headers },
    body: body?.constructor === Object ? JSON.stringify(body) : body,
    duplex: 'half',
  });
