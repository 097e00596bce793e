// node scenarioServer.mjs legacy|modern|http
// What the suite's server scenarios ask for, on the SDK: on stdio in one era, or on HTTP in both.
import { randomUUID } from 'node:crypto';
import { createServer } from 'node:http';
import { setTimeout as delay } from 'node:timers/promises';
import { getRequestListener } from '@hono/node-server';
import * as sdk from '@modelcontextprotocol/server';
import { serveStdio, StdioServerTransport } from '@modelcontextprotocol/server/stdio';

const text = (words) => ({ type: 'text', text: words });
const said = (words) => ({ content: [text(words)] });
const image = { type: 'image', mimeType: 'image/png', data: 'iVBORw0KGgo=' };
const embedded = (uri) => ({
  type: 'resource',
  resource: { uri, mimeType: 'text/plain', text: 'Inside.' },
});

const string = { type: 'string' };
const form = (properties, message = 'Please fill this in.') => ({
  method: 'elicitation/create',
  params: { message, requestedSchema: { type: 'object', properties } },
});
const sampling = (words = 'Say something.') => ({
  method: 'sampling/createMessage',
  params: { messages: [{ role: 'user', content: text(words) }], maxTokens: 100 },
});
const roots = { method: 'roots/list', params: {} };
const choices = ['value1', 'value2'].map((value) => ({ const: value, title: value }));
const options = ['option1', 'option2', 'option3'];

/** Asks each round of questions in turn, then gives `finish` the last answers. */
function inRounds(
  { mcpReq },
  rounds,
  finish = (answers) => said(`state-ok ${JSON.stringify(answers)}`),
) {
  const state = mcpReq.requestState() ?? 'round 0';
  const at = Number(/^round (\d)$/.exec(state)?.[1] ?? NaN);
  if (!rounds[at]) throw new sdk.ProtocolError(-32602, 'Invalid requestState');
  const answers = mcpReq.inputResponses ?? {};
  const next = Object.keys(rounds[at]).every((key) => key in answers) ? at + 1 : at;
  if (next === rounds.length) return finish(answers);
  return sdk.inputRequired({ inputRequests: rounds[next], requestState: `round ${next}` });
}
const asking =
  (...rounds) =>
  (_, context) =>
    inRounds(context, rounds);

async function thrice(step) {
  for (const index of [0, 1, 2]) await step(index).then(() => delay(50));
  return said('Done.');
}
const logThrice = (_, { mcpReq }) => thrice((index) => mcpReq.log('info', `Step ${index}`));
const confirm = { confirm: form({ ok: { type: 'boolean' } }) };
const userName = { user_name: form({ name: string }) };

const tools = {
  test_simple_text: () => said('Some text.'),
  test_image_content: () => ({ content: [image] }),
  test_audio_content: () => ({
    content: [{ type: 'audio', mimeType: 'audio/wav', data: 'UklGRg==' }],
  }),
  test_embedded_resource: () => ({ content: [embedded('test://embedded-resource')] }),
  test_multiple_content_types: () => ({
    content: [text('Three kinds:'), image, embedded('test://mixed')],
  }),
  test_error_handling: () => ({ ...said('It failed, as it should.'), isError: true }),
  test_tool_with_logging: logThrice,
  test_logging_tool: logThrice,
  test_tool_with_progress: (_, { mcpReq }) =>
    thrice(async (index) => {
      const params = {
        progressToken: mcpReq._meta?.progressToken,
        progress: 50 * index,
        total: 100,
      };
      if (params.progressToken !== undefined)
        await mcpReq.notify({ method: 'notifications/progress', params });
    }),
  test_sampling: ({ prompt }, context) => inRounds(context, [{ reply: sampling(prompt) }]),
  test_elicitation: ({ message }, context) =>
    inRounds(context, [{ user: form({ username: string, email: string }, message) }]),
  test_elicitation_sep1034_defaults: asking({
    all: form({
      name: { type: 'string', default: 'John Doe' },
      age: { type: 'integer', default: 30 },
      score: { type: 'number', default: 95.5 },
      status: { type: 'string', enum: ['active', 'inactive', 'pending'], default: 'active' },
      verified: { type: 'boolean', default: true },
    }),
  }),
  test_elicitation_sep1330_enums: asking({
    all: form({
      untitledSingle: { type: 'string', enum: options },
      titledSingle: { type: 'string', oneOf: choices },
      legacyEnum: { type: 'string', enum: ['opt1', 'opt2'], enumNames: ['One', 'Two'] },
      untitledMulti: { type: 'array', items: { type: 'string', enum: options } },
      titledMulti: { type: 'array', items: { anyOf: choices } },
    }),
  }),
  test_missing_capability: asking({ reply: sampling() }),
  test_streaming_elicitation: asking(confirm),
  test_input_required_result_elicitation: asking(userName),
  test_input_required_result_sampling: asking({ capital_question: sampling() }),
  test_input_required_result_list_roots: asking({ client_roots: roots }),
  test_input_required_result_request_state: asking(confirm),
  test_input_required_result_tampered_state: asking(confirm),
  test_input_required_result_multiple_inputs: asking({
    ...userName,
    greeting: sampling(),
    client_roots: roots,
  }),
  test_input_required_result_multi_round: asking(
    { step1: form({ name: string }) },
    { step2: form({ color: string }) },
  ),
  test_input_required_result_capabilities: (_, context) => {
    const can = context.mcpReq.envelope[sdk.CLIENT_CAPABILITIES_META_KEY];
    return inRounds(context, [
      { ...(can.elicitation && userName), ...(can.sampling && { reply: sampling() }) },
    ]);
  },
  test_trigger_tool_change: () => grow(tools, 'tools'),
  test_trigger_prompt_change: () => grow(prompts, 'prompts'),
};

const saying = (...blocks) => ({ messages: blocks.map((content) => ({ role: 'user', content })) });
const prompts = {
  test_simple_prompt: () => saying(text('A prompt.')),
  test_prompt_with_arguments: ({ arg1, arg2 }) => saying(text(`With ${arg1} and ${arg2}.`)),
  test_prompt_with_embedded_resource: ({ resourceUri }) =>
    saying(embedded(resourceUri), text('Read it.')),
  test_prompt_with_image: () => saying(image, text('Look at it.')),
  test_input_required_result_prompt: (_, context) =>
    inRounds(context, [{ user_context: form({ context: string }) }], () => saying(text('Thanks.'))),
};

const resources = {
  'test://static-text': { mimeType: 'text/plain', text: 'Some text.' },
  'test://static-binary': { mimeType: 'image/png', blob: image.data },
  'test://watched-resource': { mimeType: 'text/plain', text: 'Watched.' },
};

let announce;
function grow(table, list) {
  table[`added_${Object.keys(table).length}`] = () => said('New.');
  announce(list);
  return said('Added one.');
}

function read({ uri }) {
  const [, id] = /^test:\/\/template\/(\w+)\/data$/.exec(uri) ?? [];
  const contents = id ? { mimeType: 'text/plain', text: `Data for ${id}` } : resources[uri];
  if (!contents) throw new sdk.ResourceNotFoundError(uri);
  return { contents: [{ uri, ...contents }] };
}

function newServer() {
  const listed = { listChanged: true };
  const capabilities = {
    tools: listed,
    prompts: listed,
    resources: { subscribe: true },
    completions: {},
    logging: {},
  };
  const server = new sdk.Server({ name: 'scenarios', version: '1' }, { capabilities });
  const entries = (table, more) =>
    Object.keys(table).map((name) => ({ name, description: name, ...more(name) }));
  const run = (table) => (params, context) => {
    if (!table[params.name]) throw new sdk.ProtocolError(-32602, `There is no ${params.name}`);
    return table[params.name](params.arguments ?? {}, context);
  };
  const handlers = {
    'tools/list': () => ({ tools: entries(tools, () => ({ inputSchema: { type: 'object' } })) }),
    'tools/call': run(tools),
    'prompts/list': () => ({ prompts: entries(prompts, () => ({})) }),
    'prompts/get': run(prompts),
    'resources/list': () => ({ resources: entries(resources, (uri) => ({ uri })) }),
    'resources/templates/list': () => ({
      resourceTemplates: [{ name: 'data', uriTemplate: 'test://template/{id}/data' }],
    }),
    'resources/read': read,
    'resources/subscribe': () => ({}),
    'resources/unsubscribe': () => ({}),
    'completion/complete': () => ({ completion: { values: ['paris'] } }),
  };
  for (const [method, handler] of Object.entries(handlers))
    server.setRequestHandler(method, ({ params }, context) => handler(params, context));
  announce ??= (list) => server.notification({ method: `notifications/${list}/list_changed` });
  return server;
}

function serveHttp() {
  const modern = sdk.createMcpHandler(newServer, { legacy: 'reject' });
  announce = (list) => modern.bus.publish({ kind: `${list}_list_changed` });
  const sessions = new Map();
  async function legacy(request) {
    const id = request.headers.get('mcp-session-id');
    if (id) return sessions.get(id)?.handleRequest(request) ?? new Response(null, { status: 404 });
    const transport = new sdk.WebStandardStreamableHTTPServerTransport({
      sessionIdGenerator: randomUUID,
      onsessioninitialized: (made) => sessions.set(made, transport),
    });
    await newServer().connect(transport);
    return transport.handleRequest(request);
  }
  const fetch = async (request) =>
    sdk.hostHeaderValidationResponse(request, sdk.localhostAllowedHostnames()) ??
    ((await sdk.isLegacyRequest(request)) ? legacy(request) : modern.fetch(request));
  const http = createServer(getRequestListener(fetch, { overrideGlobalObjects: false }));
  http.listen(0, '127.0.0.1', () => console.error(`http://127.0.0.1:${http.address().port}/mcp`));
}

const [mode] = process.argv.slice(2);
if (mode === 'http') serveHttp();
else if (mode === 'modern') serveStdio(newServer);
else await newServer().connect(new StdioServerTransport());
