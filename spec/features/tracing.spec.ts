import { context, propagation, SpanStatusCode, trace } from '@opentelemetry/api';
import {
  InMemorySpanExporter,
  NodeTracerProvider,
  SimpleSpanProcessor,
} from '@opentelemetry/sdk-trace-node';
import { expect } from 'chai';
import { cleanUp, failure, jsonOf, open } from '../support/servers.js';
import { hostWorkshop, HTTP_ROUTES } from './hosting.js';

describe('openTelemetry', () => {
  const exporter = new InMemorySpanExporter();
  const provider = new NodeTracerProvider({ spanProcessors: [new SimpleSpanProcessor(exporter)] });
  const spans = (name) => exporter.getFinishedSpans().filter((span) => span.name === name);
  const within = (name, work) =>
    provider.getTracer('spec').startActiveSpan(name, (span) => work().finally(() => span.end()));

  async function connect(route = 'modern HTTP', options = {}, guard?) {
    const headers = { authorization: 'Bearer hush-hush' };
    const connections = { shop: { ...HTTP_ROUTES[route](await hostWorkshop(guard)), headers } };
    return open({ connections, openTelemetry: true, ...options });
  }

  before(() => provider.register());
  afterEach(async () => {
    await cleanUp();
    exporter.reset();
  });
  after(async () => {
    await provider.shutdown();
    for (const api of [trace, context, propagation]) api.disable();
  });

  for (const route of ['modern HTTP', 'legacy HTTP']) {
    it(`gives a call on ${route} a span under the caller's, and the server its context`, async () => {
      const mcp = await connect(route);
      await mcp.ready();
      const meta = jsonOf(await within('caller', () => mcp.callTool('meta')));
      const [span, ...others] = spans('tools/call meta');
      const { traceId, spanId } = span.spanContext();
      expect(others).to.eql([]);
      expect(span.attributes).to.include({ 'gen_ai.tool.name': 'meta' });
      expect(span.attributes).to.include.keys('network.transport');
      expect(span.parentSpanContext).to.eql(spans('caller')[0].spanContext());
      expect(meta.traceparent).to.equal(`00-${traceId}-${spanId}-01`);
    });
  }

  it('keeps the parent of each call that had to wait for the server', async () => {
    const mcp = await connect();
    await Promise.all([
      within('first', () => mcp.callTool('meta')),
      within('second', () => mcp.connection('shop').getPrompt('greet', { name: 'Ada' })),
    ]);
    expect(spans('tools/call meta')[0].parentSpanContext).to.eql(spans('first')[0].spanContext());
    expect(spans('prompts/get greet')[0].parentSpanContext).to.eql(
      spans('second')[0].spanContext(),
    );
  });

  it('takes a traceparent in the context as the parent', async () => {
    const traceId = '0af7651916cd43dd8448eb211c80319c';
    const mcp = await connect();
    await mcp.callTool(
      'meta',
      {},
      { context: { traceparent: `00-${traceId}-b7ad6b7169203331-01` } },
    );
    expect(spans('tools/call meta')[0].spanContext().traceId).to.equal(traceId);
  });

  it("marks a tool's error", async () => {
    const mcp = await connect();
    await mcp.callTool('ask', { question: 'no such' });
    expect(spans('tools/call ask')[0].status.code).to.equal(SpanStatusCode.ERROR);
  });

  it('puts no secret in a span', async () => {
    const mcp = await connect('modern HTTP', {}, ({ body, headers }, response) => {
      if (body.method !== 'tools/call') return;
      const error = { code: -32603, message: `Cannot use ${headers.authorization}` };
      response.writeHead(200, { 'content-type': 'application/json' });
      response.end(JSON.stringify({ jsonrpc: '2.0', id: body.id, error }));
    });
    await failure(mcp.callTool('meta'));
    expect(spans('tools/call meta')[0].status.message).to.equal('Cannot use ***');
  });

  it('is off unless asked for', async () => {
    const mcp = await connect('modern HTTP', { openTelemetry: undefined });
    const meta = jsonOf(await within('caller', () => mcp.callTool('meta')));
    expect(meta).not.to.have.property('traceparent');
    expect(exporter.getFinishedSpans().map(({ name }) => name)).to.eql(['caller']);
  });
});
