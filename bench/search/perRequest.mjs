// Measures what a backend pays for merging a large shared catalog with a user's own for each request. See docs/many-users.md.
import { createSyncClient, mergeSources } from '../../dist/index.js';
import { toolSearch } from '../../dist/search/index.js';
import { fakeServer } from '../../dist/testing/index.js';

const SERVERS = 50;
const TOOLS_PER_SERVER = 100;
const USERS = 20;
const REQUESTS = 2000;

const VERBS = 'create read update delete list search send move copy share'.split(' ');
const NOUNS = 'file issue event message contact invoice page task order report'.split(' ');

/** Tools with words in common, so that each word of a query is in hundreds of them. */
function serverOf(name, count) {
  const tools = Array.from({ length: count }, (_, index) => {
    const [verb, noun] = [VERBS[index % 10], NOUNS[Math.floor(index / 10) % 10]];
    const description = `${verb} a ${noun} in the workspace of ${name}, and give its id and address.`;
    const properties = { id: { type: 'string', description: `Which ${noun} is meant.` } };
    return [
      `${name}_${verb}_${noun}`,
      { description, inputSchema: { type: 'object', properties } },
    ];
  });
  return [name, fakeServer({ tools: Object.fromEntries(tools) })];
}

async function clientOf(servers) {
  const client = createSyncClient({ connections: Object.fromEntries(servers) });
  await client.tools();
  return client;
}

/** The mean CPU time of a request, garbage collection included. Each has a turn of the event loop, as on a server. */
async function milliseconds(count, request) {
  const start = process.cpuUsage();
  for (let index = 0; index < count; index++) {
    await request(users[index % USERS], index);
    await new Promise(setImmediate);
  }
  const { user, system } = process.cpuUsage(start);
  return ((user + system) / 1000 / count).toFixed(2);
}

const shared = await clientOf(
  Array.from({ length: SERVERS }, (_, index) => serverOf(`app${index}`, TOOLS_PER_SERVER)),
);
const users = await Promise.all(
  Array.from({ length: USERS }, (_, index) => clientOf([serverOf(`user${index}`, 10)])),
);

const ROWS = {
  'A call through mergeSources(shared, mine)': (mine, index) =>
    mergeSources(shared, mine).callTool(`app${index % SERVERS}_read_file`),
  'A search through toolSearch(mergeSources(shared, mine))': async (mine, index) => {
    const query = `${VERBS[index % 10]} ${NOUNS[index % 7]} in workspace`;
    const found = await toolSearch(mergeSources(shared, mine)).callTool('search_tools', { query });
    if (found.structuredContent.tools.length === 0) throw new Error(`Nothing for "${query}".`);
  },
};

console.log(`${SERVERS * TOOLS_PER_SERVER} shared tools, CPU time in ms\n`);
console.log('| Made for each request | The first | Each later one |\n| --- | --- | --- |');
for (const [name, request] of Object.entries(ROWS)) {
  const first = await milliseconds(1, request);
  // CPU time includes the compiler's threads, which are busy at first.
  await milliseconds(REQUESTS, request);
  console.log(`| ${name} | ${first} | ${await milliseconds(REQUESTS, request)} |`);
}
await Promise.all([shared, ...users].map((client) => client.close()));
