import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { McpClientError, messageOf } from '../model/errors.js';

/** A server on this machine that waits for the browser to come back. */
export interface Loopback {
  /** The redirect URL, with the port that is listened on. */
  readonly url: string;
  close(): void;
}

/** What the browser is told about its callback. */
export interface CallbackReply {
  readonly status: number;
  readonly text: string;
  /** Where the browser is to go next. */
  readonly location?: string;
}

const ADDRESSES: Partial<Record<string, string>> = {
  localhost: '127.0.0.1',
  '127.0.0.1': '127.0.0.1',
  '[::1]': '::1',
};
const HEADERS = {
  'content-type': 'text/plain; charset=utf-8',
  'x-content-type-options': 'nosniff',
  'cache-control': 'no-store',
  connection: 'close',
};

/** Listens at a loopback URL. One without a port, or with port 0, gets a free one. */
export async function listenAt(
  redirectUrl: string,
  onCallback: (query: URLSearchParams) => Promise<CallbackReply>,
): Promise<Loopback> {
  const url = new URL(redirectUrl);
  const address = ADDRESSES[url.hostname];
  if (url.protocol !== 'http:' || !address) {
    const text = `signIn() needs a redirectUrl on this machine, such as http://127.0.0.1/callback, not ${redirectUrl}.`;
    throw new McpClientError('config', text);
  }

  const server = createServer((request, response) => {
    const [path, ...query] = (request.url ?? '').split('?');
    const reply: Promise<CallbackReply> =
      path === url.pathname
        ? onCallback(new URLSearchParams(query.join('?')))
        : Promise.resolve({ status: 404, text: 'Not found.' });
    void reply.then(({ status, text, location }) =>
      response.writeHead(status, { ...HEADERS, ...(location && { location }) }).end(text),
    );
  });
  const port = Number(url.port);
  await once(server.listen(port, address), 'listening').catch((cause: unknown) => {
    const text = `signIn() cannot listen at ${url.host} (${messageOf(cause)}).`;
    throw new McpClientError('config', text, { cause });
  });
  url.port = String((server.address() as AddressInfo).port);

  return {
    // An authorization server compares it as text.
    url: port ? redirectUrl : url.href,
    close() {
      server.close();
      // A browser keeps spare sockets open. The last reply gets a moment to leave.
      setTimeout(() => server.closeAllConnections(), 250).unref();
    },
  };
}
