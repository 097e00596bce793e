// Runs one scripted server through the SDK's client and through rxmcp.
import {
  Client,
  SSEClientTransport,
  StreamableHTTPClientTransport,
} from '@modelcontextprotocol/client';
import { StdioClientTransport } from '@modelcontextprotocol/client/stdio';
import { expect } from 'chai';
import { onElicitation, onSampling } from 'rxmcp';
import { cleanUp, failure, onCleanUp, open } from '../support/servers.js';
import { createPeer } from './peer.js';
import { servers } from './servers.js';

const TIMEOUT_MS = 15_000;
const ROOTS = [{ uri: 'file:///depot' }];
const sample = () => ({ role: 'assistant', model: 'none', content: { type: 'text', text: 'Hi' } });
const elicit = () => ({ action: 'accept', content: { name: 'Ada' } });

function sdkTransport(kind, config) {
  if (kind === 'memory') return config.transport();
  if (kind === 'stdio') return new StdioClientTransport({ ...config, stderr: 'ignore' });
  const Transport = kind === 'sse' ? SSEClientTransport : StreamableHTTPClientTransport;
  const { url, headers, authProvider } = config;
  return new Transport(new URL(url), { requestInit: { headers }, authProvider });
}

/** The SDK's client as it comes. It speaks the modern era only when it is told to negotiate. */
async function sdk(kind, config, { modern, answers, timeout = TIMEOUT_MS }) {
  const client = new Client(
    { name: 'sdk', version: '1' },
    {
      ...(modern && { versionNegotiation: { mode: 'auto', probe: { timeoutMs: timeout } } }),
      capabilities: answers ? { roots: {}, sampling: {}, elicitation: {} } : {},
      logger: { warn() {}, debug() {} },
    },
  );
  if (answers) {
    client.setRequestHandler('roots/list', () => ({ roots: ROOTS }));
    client.setRequestHandler('sampling/createMessage', sample);
    client.setRequestHandler('elicitation/create', elicit);
  }
  onCleanUp(() => client.close());
  await client.connect(sdkTransport(kind, config), { timeout });
  const options = { timeout };
  return {
    tools: async () => (await client.listTools(undefined, options)).tools,
    resources: async () => (await client.listResources(undefined, options)).resources,
    resourceTemplates: async () =>
      (await client.listResourceTemplates(undefined, options)).resourceTemplates,
    prompts: async () => (await client.listPrompts(undefined, options)).prompts,
    callTool: (name, args, { onProgress: onprogress } = {}) =>
      client.callTool({ name, arguments: args }, { timeout, onprogress }),
    readResource: (uri) => client.readResource({ uri }, options),
    getPrompt: (name) => client.getPrompt({ name }, options),
    complete: (params) => client.complete(params, options),
  };
}

/** rxmcp as it comes: unless the script says so, it is told neither the era nor the kind of URL. */
async function rxmcp(_kind, config, { answers, type, protocol }) {
  const mcp = open({
    connections: { depot: { ...config, type, protocol } },
    requestTimeoutMs: TIMEOUT_MS,
    ...(answers && { roots: ROOTS, handlers: [onSampling(sample), onElicitation(elicit)] }),
  });
  await mcp.ready();
  const depot = mcp.connection('depot');
  return { ...depot, tools: async () => (await depot.tools()).map((tool) => tool.definition) };
}

export const clients = { sdk, rxmcp };

/** What a user of a tool sees of its result. */
export const gist = ({ content, structuredContent, isError }) => ({
  content,
  structuredContent,
  isError: Boolean(isError),
});

/** The usual visit lists the tools, and calls the first one twice. */
async function listAndCall(client, { args = {} }) {
  const names = (await client.tools()).map(({ name }) => name);
  const progress = [];
  const onProgress = (event) => progress.push(event.progress);
  const first = gist(await client.callTool(names[0], args, { onProgress }));
  return { names, progress, first, second: gist(await client.callTool(names[0], args)) };
}

/** Has a client visit a new server that follows the script. Gives what it saw, and how many calls ran. */
export async function visit(connect, kind, script) {
  const peer = createPeer(script);
  const config = await servers[kind](peer, script);
  if (script.headers) config.headers = script.headers;
  if (script.authProvider) config.authProvider = script.authProvider();
  const seen = await (script.visit ?? listAndCall)(await connect(kind, config, script), script);
  return { seen, calls: peer.count('tools/call') };
}

/**
 * A test for each script: rxmcp must see what the SDK sees, and run as many calls. A script that
 * the SDK cannot follow fails too, since it would prove nothing.
 *
 * `needsLegacy` marks a known difference: rxmcp must fail with an error that matches it, and do as
 * the SDK does with `protocol: 'legacy'`. docs/from-the-sdk.md lists these.
 */
export function compare(title: string, kind: keyof typeof servers, scripts, shared = {}) {
  describe(title, () => {
    afterEach(cleanUp);

    for (const [behaviour, own] of Object.entries(scripts)) {
      it(behaviour, async () => {
        const script = { ...shared, ...own };
        const theirs = await visit(sdk, kind, script).catch((cause) => {
          throw new Error(`The SDK fails too, so this script proves nothing: ${cause.message}`);
        });
        if (script.needsLegacy) {
          expect((await failure(visit(rxmcp, kind, script))).message).to.match(script.needsLegacy);
          script.protocol = 'legacy';
        }
        expect(await visit(rxmcp, kind, script)).to.deep.equal(theirs);
      });
    }
  });
}
