import { once } from 'node:events';
import { createServer } from 'node:http';
import type { AddressInfo } from 'node:net';
import { lastValueFrom, map, toArray, type Observable } from 'rxjs';

/** All that a stream emits. */
export const collect = <T>(source$: Observable<T>) => lastValueFrom(source$.pipe(toArray()));

/** The error with which a promise rejects. */
export const failure = (promise: Promise<unknown>) =>
  promise.then(
    () => Promise.reject(new Error('It did not fail.')),
    (error) => error,
  );

/** The deltas of one type, joined. */
export const joined = (events, type = 'text') =>
  events
    .filter((event) => event.type === type)
    .map((event) => event.text)
    .join('');

/** Names each chat event in a few words, for marbles. */
export const inBrief = () =>
  map(({ type, name, text, progress }) => [type, name, text, progress].filter(Boolean).join(' '));

/** Cuts text into pieces, at these positions. */
export function cut(text: string, positions: number[]) {
  const ends = [...positions.map((n) => n % (text.length + 1)).sort((a, b) => a - b), text.length];
  return ends.map((end, index) => text.slice(ends[index - 1] ?? 0, end));
}

/** An HTTP server on loopback that records its requests. */
export async function standIn(answer) {
  const requests = [];
  const http = createServer(async (request, response) => {
    const text = Buffer.concat(await request.toArray()).toString();
    const seen = {
      url: new URL(request.url, 'http://127.0.0.1'),
      body: text && JSON.parse(text),
      closed: new Promise((resolve) => response.on('close', resolve)),
    };
    requests.push(seen);
    answer(seen, response, requests.length - 1);
  });
  await once(http.listen(0, '127.0.0.1'), 'listening');
  return {
    url: `http://127.0.0.1:${(http.address() as AddressInfo).port}`,
    requests,
    close() {
      http.closeAllConnections();
      return new Promise((resolve) => http.close(resolve));
    },
  };
}

export function sendJson(response, status: number, value: unknown) {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
}
