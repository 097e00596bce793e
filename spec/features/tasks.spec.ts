import { expect } from 'chai';
import { finalize, NEVER } from 'rxjs';
import { cleanUp, failure, jsonOf, open, until } from '../support/servers.js';
import { hostWorkshop, reachWorkshop } from './hosting.js';
import { HELLO, record, switchboard } from './support.js';

for (const route of ['modern stdio', 'modern HTTP']) {
  describe(`a call that becomes a task, on ${route}`, () => {
    const board = switchboard();
    let mcp;
    const run = async (plan) => jsonOf(await mcp.callTool('task', { plan }));
    const start = (plan) => record<{ type: string }>(mcp.async.streamTool('task', { plan }));
    const cancelled = () =>
      until(async () => jsonOf(await mcp.callTool('taskStatus')) === 'cancelled');

    before(async () => {
      const connections = { shop: await reachWorkshop(route) };
      mcp = open({ connections, handlers: board.handlers, roots: [{ uri: 'file:///bench' }] });
    });
    after(cleanUp);

    it('gives its result like any call', async () => {
      expect(await mcp.callTool('task', { plan: 'finish' })).to.deep.include({
        content: [{ type: 'text', text: '"done"' }],
      });
    });

    it('is one stream: its status as progress, then its result', async () => {
      const { values } = start('linger');
      await until(() => values.length >= 2);
      await mcp.callTool('finishTask');
      const last = await until(() => values.find(({ type }) => type === 'result'));
      expect(values[0]).to.include({ type: 'progress', progress: 1, message: 'Sanding' });
      expect(values[1]).to.include({ type: 'progress', progress: 2 });
      expect(values.at(-1)).to.equal(last);
    });

    it('has its questions answered by the handlers and the roots', async () => {
      board.answerWith(() => HELLO);
      expect(await run('sampling')).to.eql(HELLO);
      board.answerWith(() => ({ action: 'accept' }));
      expect(await run('url')).to.eql({ action: 'accept' });
      expect(board.asked).to.have.length(1);
      expect(await run('roots')).to.eql({ roots: [{ uri: 'file:///bench' }] });
    });

    it("has a form's defaults filled in, as outside a task", async () => {
      board.answerWith(() => ({ action: 'accept', content: { name: 'Ada' } }));
      expect((await run('form')).content).to.eql({ name: 'Ada', age: 30 });
    });

    it("fails with the task's error", async () => {
      const error = await failure(run('fail'));
      expect(error).to.include({ code: 'protocol', connection: 'shop' });
      expect(error.message).to.include('The glue did not hold');
    });

    it('is cancelled by unsubscribing', async () => {
      const task = start('linger');
      await until(() => task.values.length > 0);
      task.stop();
      await cancelled();
    });

    it('is cancelled, with its handler, while it waits for an answer', async () => {
      let unsubscribed = false;
      board.answerWith(() => NEVER.pipe(finalize(() => (unsubscribed = true))));
      const task = start('form');
      await until(() => board.asked[0]);
      task.stop();
      expect(unsubscribed).to.equal(true);
      await cancelled();
    });

    it('is cancelled when its handler throws', async () => {
      board.answerWith(() => Promise.reject(new Error('No model today')));
      expect((await failure(run('sampling'))).message).to.include('No model today');
      await cancelled();
    });
  });
}

describe('a task', () => {
  afterEach(cleanUp);

  async function started(plan, options = {}, guard?) {
    const { origin, workshop, requests } = await hostWorkshop(guard);
    const headers = (context) => ({ 'x-user': context?.user ?? 'nobody' });
    const mcp = open({ connections: { shop: { url: `${origin}/mcp`, headers } }, ...options });
    const task = record(mcp.async.streamTool('task', { plan }, { context: { user: 'ada' } }));
    await until(() => task.values.length > 0);
    return { mcp, task, requests, tasks: workshop.tasks, handle: workshop.handles[0] };
  }

  it('is interrupted when the server cancels it', async () => {
    const { task, tasks, handle } = await started('linger');
    await tasks.cancel(handle.taskId);
    expect((await until(() => task.errors[0])).code).to.equal('interrupted');
  });

  it('cancels the handler when the server cancels it during a question', async () => {
    const board = switchboard();
    board.answerWith(() => NEVER);
    const { task, tasks, handle } = await started('form', { handlers: board.handlers });
    const [, , { signal }] = await until(() => board.asked[0]);
    await tasks.cancel(handle.taskId);
    expect((await until(() => task.errors[0])).code).to.equal('interrupted');
    expect(signal.aborted).to.equal(true);
  });

  it("is followed and cancelled with its caller's headers", async () => {
    const { task, handle, requests } = await started('linger');
    task.stop();
    await until(() => handle.signal.aborted);
    const sent = requests.filter(({ body }) => body.method.startsWith('tasks/'));
    expect(sent.at(-1).body.method).to.equal('tasks/cancel');
    for (const { headers } of sent) {
      expect(headers).to.include({ 'x-user': 'ada', 'mcp-name': handle.taskId });
    }
  });

  it('is cancelled when the client closes', async () => {
    const { mcp, handle } = await started('linger');
    await mcp.close();
    await until(() => handle.signal.aborted);
  });

  it('is cancelled by unsubscribing after a reconnect', async () => {
    const { mcp, task, handle } = await started('linger');
    await mcp.connection('shop').reconnect();
    task.stop();
    await until(() => handle.signal.aborted);
  });

  it('outlives a poll that fails', async () => {
    let polls = 0;
    const { task, handle } = await started('linger', {}, ({ body }, response) => {
      if (body.method === 'tasks/get' && ++polls === 2) response.writeHead(502).end();
    });
    await until(() => polls > 2 || task.errors.length > 0);
    await handle.complete({ content: [] });
    await until(() => task.values.at(-1).type === 'result' || task.errors.length > 0);
    expect(task.errors).to.eql([]);
  });
});
