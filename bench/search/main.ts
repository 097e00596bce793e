// Measures toolSearch's recall and speed on the catalogs and tasks in a folder. See bench/README.md.
import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { BehaviorSubject } from 'rxjs';
import { createSyncClient, type SyncToolSource } from '../../src/index.js';
import { toolSearch } from '../../src/search/index.js';
import { fakeServer } from '../../src/testing/index.js';

interface Server {
  name: string;
  tools: { name: string }[];
}
interface Task {
  tools: string[];
  searches: { query: string; embedding?: string[] }[];
}

const FIRST = 3;
const MANY = 10_000;

function fail(message: string): never {
  console.error(
    `${message}\nUsage: npm run bench:search -- FOLDER (with servers.json and tasks.json)`,
  );
  process.exit(2);
}

function read<T>(file: string, isItem: (item: T) => boolean, form: string): T[] {
  const path = resolve(
    process.env.INIT_CWD ?? '.',
    process.argv[2] ?? fail('Name a folder.'),
    file,
  );
  try {
    const items = JSON.parse(new TextDecoder().decode(readFileSync(path)));
    if (Array.isArray(items) && items.length > 0 && items.every(isItem)) return items;
    throw new Error(`it must be an array of ${form}.`);
  } catch (error) {
    return fail(`Cannot use ${path}: ${(error as Error).message}`);
  }
}

const byName = ({ tools }: Server) => Object.fromEntries(tools.map((tool) => [tool.name, tool]));
const mean = (values: number[]) => values.reduce((a, b) => a + b, 0) / values.length;

async function search(source: SyncToolSource, query: string): Promise<string[]> {
  const { structuredContent } = await source.callTool('search_tools', { query, limit: FIRST });
  return (structuredContent as Server).tools.map(({ name }) => name);
}

/** The share of each task's tools that any of its searches gave, averaged over the tasks. */
function recall(tasks: Task[], found: (search: Task['searches'][number]) => string[]): string {
  const shares = tasks.map(({ tools, searches }) => {
    const names = new Set(searches.flatMap(found));
    return tools.filter((name) => names.has(name)).length / tools.length;
  });
  return mean(shares).toFixed(3);
}

async function measureRecall(servers: Server[], tasks: Task[], queries: string[]) {
  const connections = servers.map((each) => [each.name, fakeServer({ tools: byName(each) })]);
  const mcp = createSyncClient({ connections: Object.fromEntries(connections) });
  const ownNames = new Map((await mcp.tools()).map((tool) => [tool.name, tool.definition.name]));
  const source = toolSearch(mcp);
  const found = new Map<string, string[]>();
  for (const query of queries) {
    found.set(
      query,
      (await search(source, query)).map((name) => ownNames.get(name)!),
    );
  }
  await mcp.close();

  console.log(`${ownNames.size} tools, ${tasks.length} tasks, ${queries.length} searches`);
  console.log(`recall: ${recall(tasks, ({ query }) => found.get(query)!)}`);
  if (tasks.every(({ searches }) => searches.every(({ embedding }) => embedding))) {
    console.log(
      `recorded embeddings: ${recall(tasks, ({ embedding }) => embedding!.slice(0, FIRST))}`,
    );
  }
}

/** CPU time, which other programs on the machine disturb less than they do the clock. */
async function milliseconds(work: () => Promise<unknown>): Promise<number> {
  const start = process.cpuUsage();
  await work();
  const { user, system } = process.cpuUsage(start);
  return (user + system) / 1000;
}

/** The same servers, repeated until they have 10,000 tools. */
async function measureSpeed(servers: Server[], queries: string[]) {
  const copies = Math.ceil(MANY / servers.flatMap(({ tools }) => tools).length);
  const lists = Array.from({ length: copies }, (_, copy) =>
    servers.map((each) => [`${each.name}-${copy}`, new BehaviorSubject(byName(each))] as const),
  ).flat();
  const mcp = createSyncClient({
    connections: Object.fromEntries(lists.map(([name, tools]) => [name, fakeServer({ tools })])),
  });
  const { length } = await mcp.tools();
  const source = toolSearch(mcp);
  const time = (query = queries[0]!) => milliseconds(() => search(source, query));

  const first = await time();
  const times: number[] = [];
  for (const query of queries) times.push(await time(query));
  lists[0]![1].next({ added: { name: 'added' } });
  while (!(await mcp.tools()).some(({ name }) => name === 'added')) await new Promise(setImmediate);
  const afterChange = await time();
  await mcp.close();

  times.sort((a, b) => a - b);
  const at = (share: number) => times[Math.floor(share * times.length)]!.toFixed(1);
  console.log(
    `over ${length} tools, in CPU time, a search takes ${at(0.5)} ms (median), ${at(0.95)} ms (p95)`,
  );
  console.log(`the first, which builds the index, takes ${first.toFixed(0)} ms`);
  console.log(`the first after a server's list has changed takes ${afterChange.toFixed(0)} ms`);
}

const servers = read<Server>(
  'servers.json',
  (server) => typeof server?.name === 'string' && Array.isArray(server.tools),
  '{ name, tools }',
);
const tasks = read<Task>(
  'tasks.json',
  (task) => task?.tools?.length > 0 && Array.isArray(task.searches),
  '{ tools, searches }, each with a tool',
);
const queries = tasks.flatMap(({ searches }) => searches.map(({ query }) => query));
await measureRecall(servers, tasks, queries);
await measureSpeed(servers, queries);
