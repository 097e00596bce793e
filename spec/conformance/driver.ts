// The client that the conformance suite tests. The suite gives the server's URL as the last argument.
import { createSyncClient, McpClientError, onElicitation, onSampling, type SyncTool } from 'rxmcp';
import { createContent } from 'rxmcp/content';
import { OAuthUser } from '../support/oauthUser.js';
import { PROVIDERS } from './providers.js';

/** A user gives up on a server that asks again and again. */
const MAX_SIGN_INS = 3;
const METHOD_NOT_FOUND = -32601;
const SAMPLE_VALUES: Record<string, unknown> = {
  string: 'a',
  number: 1,
  integer: 1,
  boolean: true,
};

const scenario = process.env.MCP_CONFORMANCE_SCENARIO ?? '';
const context = JSON.parse(process.env.MCP_CONFORMANCE_CONTEXT ?? '{}');

const { client_id, client_secret, issuer } = context;
const user = new OAuthUser(client_id ? { client_id, client_secret, issuer } : undefined);
// The suite expects this client ID. Nothing is served there.
user.clientMetadataUrl = 'https://conformance-test.local/client-metadata.json';
const authProvider = (await PROVIDERS[scenario]?.(context, user)) ?? user;

/** A value for each property that a schema requires and has no default for. */
function fillIn({ properties = {}, required = [] }: { properties?: object; required?: string[] }) {
  const missing = Object.entries(properties).filter(
    ([name, property]) => required.includes(name) && !('default' in property),
  );
  return Object.fromEntries(missing.map(([name, { type }]) => [name, SAMPLE_VALUES[type]]));
}

const mcp = createSyncClient({
  connections: { suite: { url: process.argv.at(-1)!, authProvider } },
  roots: [],
  handlers: [
    onSampling(() => ({ role: 'assistant', model: 'none', content: { type: 'text', text: 'Hi' } })),
    onElicitation((request) => ({
      action: 'accept',
      content: request.mode === 'url' ? undefined : (fillIn(request.requestedSchema) as never),
    })),
  ],
});
const server = mcp.connection('suite');

let signIns = 0;

/** Has the user sign in if the error asks for that, and again if the new connection is refused too. */
async function signIn(error: unknown): Promise<void> {
  const asked = error instanceof McpClientError && error.code === 'unauthorized';
  if (!asked || user.pages.length === 0 || ++signIns > MAX_SIGN_INS) throw error;
  await server.finishAuth(await user.signIn()).catch(signIn);
}

/** Runs a step, and again each time that the user has had to sign in for it. */
const signedIn = (step: () => Promise<unknown>): Promise<unknown> =>
  step().catch((error) => signIn(error).then(() => signedIn(step)));

const sampleCall = ({ name, definition }: SyncTool) => ({
  name,
  arguments: fillIn(definition.inputSchema),
});

/** The calls that the scenario asks for, or else one for each tool. */
async function plannedCalls(): Promise<{ name: string; arguments: object }[]> {
  if (context.toolCalls) return context.toolCalls;
  const tools = await server.tools();
  if (scenario !== 'json-schema-2020-12-preservation') return tools.map(sampleCall);
  // Its second tool is to be given the schema of the first, as the client has it.
  const [rich, echo] = tools;
  return [{ name: echo.name, arguments: { schema: rich.definition.inputSchema } }];
}

/** Some scenarios list tools that they cannot call. Any other error fails the scenario. */
function unlessUnimplemented(error: Error) {
  if ((error.cause as { code?: unknown } | undefined)?.code !== METHOD_NOT_FOUND) throw error;
}

/** Lists the skills, and loads each with its files where the scenario is about checking them. */
async function useSkills() {
  const content = createContent(mcp);
  const skills = await content.skills();
  // The suite skips its checks for a client that lists nothing, and that would count as a pass.
  if (skills.length === 0) throw new Error('No skill was listed.');
  if (!scenario.includes('verify')) return;
  for (const { name } of skills) {
    await content.readSkill(name);
    await content.readSkill(name, 'references/FORMS.md');
  }
}

try {
  await signedIn(() => mcp.ready());
  if (scenario.startsWith('sep-2640')) await useSkills();
  for (const call of await plannedCalls()) {
    await signedIn(() => server.callTool(call.name, call.arguments)).catch(unlessUnimplemented);
  }
  for (const { uri } of await server.resources()) await server.readResource(uri);
  for (const { name } of await server.prompts()) await server.getPrompt(name);
} finally {
  await mcp.close();
}
