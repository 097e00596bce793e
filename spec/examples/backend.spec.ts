import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { request, type IncomingMessage } from 'node:http';
import { createInterface } from 'node:readline';
import { expect } from 'chai';
import { filter, firstValueFrom } from 'rxjs';
import { startService } from '../../examples/backend/service.js';
import { startWorkspace, type Activity } from '../../examples/backend/workspace.js';

describe('examples/backend', () => {
  let workspace: Awaited<ReturnType<typeof startWorkspace>>;
  let service: Awaited<ReturnType<typeof startService>>;
  let activity: Activity[];

  async function open(user: string, path: string, body?: object | string, url = service.url) {
    const outgoing = request(url + path, {
      agent: false,
      method: body === undefined ? 'GET' : 'POST',
      headers: { Authorization: `Bearer ${user}-key` },
    }).end(typeof body === 'object' ? JSON.stringify(body) : body);
    const [response] = (await once(outgoing, 'response')) as [IncomingMessage];
    return response;
  }

  async function send(...args: Parameters<typeof open>) {
    const response = await open(...args);
    const lines = [];
    for await (const line of createInterface(response)) lines.push(JSON.parse(line));
    return { status: response.statusCode, lines, last: lines.at(-1) };
  }

  const valueOf = (event: { result: { content: { text: string }[] } }) =>
    JSON.parse(event.result.content[0]!.text);
  const nextCancellation = () =>
    firstValueFrom(workspace.activity$.pipe(filter(({ outcome }) => outcome === 'cancelled')));

  beforeEach(async () => {
    workspace = await startWorkspace();
    service = await startService(workspace.url);
    activity = [];
    workspace.activity$.subscribe((entry) => activity.push(entry));
  });

  afterEach(async () => {
    await service.close();
    await workspace.close();
  });

  it('lists for each user their own tools', async () => {
    const names = async (user: string) =>
      (await send(user, '/tools')).last.map(({ name }: { name: string }) => name);
    expect(await names('editor')).to.deep.equal(['whoami', 'build_report', 'publish']);
    expect(await names('reader')).to.deep.equal(['whoami', 'build_report']);
  });

  it('runs a tool only for a user whose view has it', async () => {
    const refused = await send('reader', '/tools/publish', { title: 'x' });
    expect([refused.status, refused.last.code]).to.deep.equal([404, 'unknown-tool']);
    expect((await send('editor', '/tools/publish', { title: 'x' })).status).to.equal(200);
    expect(activity).to.deep.equal([{ account: 'editor', tool: 'publish', outcome: 'finished' }]);
  });

  it("sends the user's token as a header, and never in _meta", async () => {
    const { account, meta } = valueOf((await send('reader', '/tools/whoami', '')).last);
    expect([account, meta.user]).to.deep.equal(['reader', 'reader']);
    expect(JSON.stringify(meta)).not.to.match(/-token|exchange/);
  });

  it("never mixes two users' calls", async () => {
    const calls = Array.from({ length: 24 }, async (_, at) => {
      const account = at % 2 ? 'editor' : 'reader';
      const title = `Report ${at}`;
      const args = { title, pages: 3, pageMs: 5 + (at % 5) };
      const { lines, last } = await send(account, '/tools/build_report', args);
      expect(lines.slice(0, -1).map(({ progress, message }) => [progress, message])).to.deep.equal(
        [1, 2, 3].map((page) => [page, `${title} for ${account}`]),
      );
      expect(valueOf(last)).to.deep.equal({ account, title, pages: 3 });
    });
    await Promise.all(calls);
  });

  it('streams progress, and cancels only the call whose caller went away', async () => {
    const endless = { pages: 1000, pageMs: 10_000 };
    const leaving = await open('reader', '/tools/build_report', endless);
    const staying = await open('editor', '/tools/build_report', endless);
    const [line] = await once(leaving, 'data');
    expect(JSON.parse(line)).to.include({ type: 'progress', progress: 1, total: 1000 });

    const cancelled = nextCancellation();
    leaving.destroy();
    await cancelled;
    await send('editor', '/tools/whoami', {});
    expect(activity.filter(({ outcome }) => outcome !== 'started')).to.deep.equal([
      { account: 'reader', tool: 'build_report', outcome: 'cancelled' },
    ]);
    staying.destroy();
  });

  it('ends a stream with an error line when the MCP server goes down', async () => {
    const response = await open('reader', '/tools/build_report', { pages: 9, pageMs: 10_000 });
    await workspace.close();
    const lines = [];
    for await (const line of createInterface(response)) lines.push(JSON.parse(line));
    expect(lines.at(-1)).to.include({ type: 'error', code: 'interrupted' });
  });

  it('refuses strangers, and bodies that are no small JSON object', async () => {
    const attempts = [
      ['stranger', '{}', 401],
      ['editor', '{"title":', 400],
      ['editor', '[]', 400],
      ['editor', { title: 'x'.repeat(110_000) }, 413],
    ] as const;
    for (const [user, body, expected] of attempts) {
      const { status, last } = await send(user, '/tools/publish', body);
      expect([status, last.type]).to.deep.equal([expected, 'error']);
    }
    expect(activity).to.deep.equal([]);
  });

  it('starts from main.ts, and ends cleanly on SIGTERM', async () => {
    const child = spawn(process.execPath, ['--import', 'tsx', 'examples/backend/main.ts'], {
      env: { ...process.env, PORT: '0' },
      stdio: ['ignore', 'pipe', 'inherit'],
    });
    const exit = once(child, 'exit');
    try {
      const [line] = await once(createInterface(child.stdout), 'line');
      const { last } = await send('editor', '/tools/whoami', {}, line.replace('Backend: ', ''));
      expect(valueOf(last).account).to.equal('editor');
    } finally {
      child.kill();
    }
    expect(await exit).to.deep.equal([0, null]);
  });
});
