import { expect } from 'chai';
import { cleanUp, failure, open } from '../support/servers.js';
import { HTTP, MODERN_HTTP, serverOf } from '../transports/kinds.js';
import { expectToWork, onCalls } from './support.js';

const WAYS = {
  'a legacy call': [HTTP, {}],
  'a traced legacy call': [HTTP, { openTelemetry: true }],
  'a modern call': [MODERN_HTTP, {}],
} as const;

const REPLIES = {
  'an error': { error: { code: -32602, message: 'No such city', data: { city: 'Oz' } } },
  'an error without a code': { error: { message: 'Oops' } },
  'an error that is text': { error: 'Oops' },
  'a result that is null': { result: null },
  'a result that is a list': { result: [] },
  'a result whose _meta is text': { result: { content: [], _meta: 'x' } },
  'a result whose content is text': { result: { content: 'x' } },
};

for (const [way, [kind, options]] of Object.entries(WAYS)) {
  describe(`the reply to ${way}`, () => {
    afterEach(cleanUp);

    it('fails it with `protocol` unless it is a sound result, and the next call works', async () => {
      const server = await serverOf(kind);
      const mcp = open({ ...options, connections: { s: server.connection } });
      for (const [what, reply] of Object.entries(REPLIES)) {
        const answer = (res, { id }) =>
          res
            .writeHead(200, { 'content-type': 'application/json' })
            .end(JSON.stringify({ jsonrpc: '2.0', id, ...reply }));
        server.intercept = onCalls(answer, 1);
        const error = await failure(mcp.callTool('echo'));
        expect(error.code, what).to.equal('protocol');
        if (what === 'an error') {
          expect(error.message).to.include('No such city');
          expect(error.cause).to.deep.include({ code: -32602, data: { city: 'Oz' } });
        }
        await expectToWork(mcp);
      }
    });
  });
}
