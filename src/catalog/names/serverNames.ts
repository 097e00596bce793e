import { groupBy } from '../../data/values.js';
import type { McpTool } from '../../model/tool.js';
import { digestedName, serverName } from './spelling.js';

/** What a tool is called, from the first choice to the last. `a_b` + `c` and `a` + `b_c` differ only in the last. */
const CHOICES: readonly ((connection: string, tool: string) => string)[] = [
  digestedName,
  (connection, tool) => digestedName(connection, tool, ` ${connection.length}`),
];

/**
 * The names of a whole catalog under `serverPrefix()`. They depend on nothing but that list: where two
 * tools would share a name, neither has it. A tool whose last choice is taken too gets none.
 */
export function serverNames(tools: readonly McpTool[]): (string | undefined)[] {
  const named: { connection: string; tool: string; name?: string }[] = tools.map(
    ({ connection, definition }) => ({
      connection: connection.name,
      tool: definition.name,
      name: serverName(connection.name, definition.name),
    }),
  );
  for (const choice of [...CHOICES, () => undefined]) {
    if (new Set(named.map(({ name }) => name)).size === named.length) break;
    const shared = [...groupBy(named, ({ name }) => name).values()].filter(
      ({ length }) => length > 1,
    );
    for (const each of shared.flat()) each.name = choice(each.connection, each.tool);
  }
  return named.map(({ name }) => name);
}
