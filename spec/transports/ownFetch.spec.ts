import { expect } from 'chai';
import { behavesAsATransport } from './contract.js';
import { connected, forEach, HTTP, MODERN_HTTP, SSE } from './kinds.js';

const marking = (url, init) =>
  fetch(url, { ...init, headers: { ...init.headers, 'x-via': 'own' } });

describe("a user's own fetch", () => {
  forEach([HTTP, MODERN_HTTP, SSE], (kind) => {
    let server;
    behavesAsATransport(kind, async () => {
      const pair = await connected(kind, { fetch: marking });
      server = pair.server;
      return pair;
    });

    it('has carried every request', () => {
      const marks = server.requests.map(({ headers }) => headers['x-via']);
      expect(new Set(marks)).to.deep.equal(new Set(['own']));
    });
  });
});
