import { inspect } from 'node:util';
import { expect } from 'chai';
import { catchError, of } from 'rxjs';
import { interceptCalls, mergeSources } from '../../src/index.js';
import { toolSearch } from '../../src/search/index.js';
import { createMcpStore } from '../../src/store/index.js';
import { child, onCall, reach, text } from '../support/scripted.js';
import { cleanUp, failure, open, until } from '../support/servers.js';

const all = (value) => inspect(value, { depth: null, showHidden: true });
const crashing = child((s) => {
  s.call = () => process.stderr.write('failed on the diagnosis of Ada\n', () => process.exit(1));
});

describe("what a shared server writes about one user's work", () => {
  afterEach(cleanUp);

  it("is in the client's errors and status, and in nothing that another user gets", async () => {
    const mcp = open({ connections: { s: crashing }, reconnect: false });
    await mcp.ready();
    const view = mcp.view();
    const merged = mergeSources(mcp, open({}));
    const asText = mcp.view(
      interceptCalls((_call, next) =>
        next().pipe(catchError((error) => of({ type: 'result', result: text(all(error)) }))),
      ),
    );
    const stores = [view, merged].map((source) => createMcpStore(source));
    const [own, ...seen] = await Promise.all([
      failure(mcp.callTool('t')),
      failure(view.callTool('t')),
      failure(merged.callTool('t')),
      failure(toolSearch(mcp).callTool('call_tool', { name: 't' })),
      asText.callTool('t'),
    ]);
    await until(() => mcp.status().s.state === 'failed');
    seen.push(await failure(view.callTool('t')), await failure(merged.callTool('t')));

    expect(own.message).to.contain('diagnosis');
    expect(mcp.status().s.error.message).to.contain('diagnosis');
    expect(seen[0]).to.include({ code: 'interrupted', ran: 'maybe', connection: 's' });
    expect(all([seen, stores.map((store) => store.getSnapshot())])).not.to.contain('diagnosis');
  });

  it('is not in the timeout of a call that waits for the server to come back', async () => {
    const mcp = open({ connections: { s: crashing }, reconnect: { initialDelayMs: 60_000 } });
    await failure(mcp.callTool('t'));
    const error = await failure(mcp.view().callTool('t', {}, { timeoutMs: 50 }));
    expect(error.code).to.equal('timeout');
    expect(all(error)).not.to.contain('diagnosis');
  });

  it("leaves a user the server's answer to their own call", async () => {
    const { mcp } = await reach({ on: onCall((x) => x.error(1, 'no such file')) });
    expect((await failure(mcp.view().callTool('t'))).message).to.contain('no such file');
  });
});
