import { MB } from '../server/fixtures.mjs';

const stdioLimit = ({ transport, bytes }) =>
  transport === 'stdio' && bytes > 10 * MB && 'has no setting for its 10 MB limit on stdio';

/**
 * The clients, by the name of their adapter in this folder. `cannot(work)` gives the reason why a
 * client is left out of a piece of work.
 *
 * An adapter exports `connect(servers, { era, bytes, onProgress, onLog })`, which connects, lists
 * the tools and gives `{ tools, tool(server, name), close() }`. `tool` gives a function from
 * arguments to the result's text. The two callbacks are given each notification's text.
 */
export const CLIENTS = {
  rxmcp: { title: 'rxmcp' },
  // Another checkout, built, to compare a change with.
  ...(process.env.RXMCP_OTHER && { other: { title: 'other rxmcp' } }),
  floor: { title: 'floor' },
  sdk2: { title: 'SDK 2.x', peer: '@modelcontextprotocol/client' },
  sdk1: {
    title: 'SDK 1.x',
    peer: '@modelcontextprotocol/sdk',
    cannot: ({ era }) => era === 'modern' && 'speaks the legacy era only',
  },
  ai: {
    title: 'AI SDK',
    peer: '@ai-sdk/mcp',
    cannot: ({ kind }) => kind && 'does not deliver notifications',
  },
  langchain: { title: 'LangChain', peer: '@langchain/mcp-adapters', cannot: stdioLimit },
  mastra: { title: 'Mastra', peer: '@mastra/mcp', cannot: stdioLimit },
};
