import { expect } from 'chai';
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { pathToFileURL } from 'node:url';
import { cleanUp, everything, failure, namesOf, onCleanUp } from '../support/servers.js';
import { open, script, until, warningsOf } from '../support/servers.js';

/** One of its HTTP modes, which the preload keeps on loopback. */
async function served(mode: string, path: string) {
  const preload = pathToFileURL(script('loopback.mjs')).href;
  const child = spawn(process.execPath, ['--import', preload, everything().args[0], mode], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const exited = once(child, 'exit');
  onCleanUp(() => (child.kill('SIGKILL'), exited));
  const [origin] = await once(createInterface({ input: child.stdout }), 'line');
  return { url: origin + path };
}

const MODES = {
  stdio: everything,
  'Streamable HTTP': () => served('streamableHttp', '/mcp'),
  'SSE, found without a type': () => served('sse', '/sse'),
};

for (const [mode, connection] of Object.entries(MODES)) {
  describe(`server-everything on ${mode}`, () => {
    let mcp;
    before(async () => {
      mcp = open({ connections: { s: await connection() } });
      await mcp.ready();
    });
    after(cleanUp);

    it('lists the tool that is added just after the handshake', async () => {
      await until(async () => (await namesOf(mcp)).includes('simulate_research_query'));
      expect(await namesOf(mcp)).to.include.members(['echo', 'get_sum']);
    });

    it('gives text, images and structured content', async () => {
      const server = mcp.connection('s');
      const echo = await server.callTool('echo', { message: '世界' });
      expect(echo.content[0].text).to.equal('Echo: 世界');
      const image = await server.callTool('get-tiny-image');
      expect(image.content.map(({ type }) => type)).to.include('image');
      const weather = await server.callTool('get-structured-content', { location: 'Chicago' });
      expect(weather.structuredContent).to.include.keys('temperature');
    });

    it('reports progress, and cancels a long call', async () => {
      const long = (args, options) =>
        mcp.connection('s').callTool('trigger-long-running-operation', args, options);
      const seen = [];
      await long(
        { duration: 0.03, steps: 3 },
        { onProgress: (event) => seen.push(event.progress) },
      );
      expect(seen).to.deep.equal([1, 2, 3]);

      const controller = new AbortController();
      const options = { signal: controller.signal, onProgress: () => controller.abort() };
      const error = await failure(long({ duration: 0.2, steps: 20 }, options));
      expect(error.code).to.equal('aborted');
      expect(warningsOf(mcp)).to.deep.equal([]);
    });
  });
}
