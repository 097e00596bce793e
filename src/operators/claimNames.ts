import { McpClientError } from '../model/errors.js';
import type { McpTool, ToolOperator } from '../model/tool.js';
import { hasDistinctNames } from '../data/byName.js';
import { mapEachList } from './mapEachList.js';

interface Owner {
  readonly connection: string;
  readonly tool: string;
}

const ownerOf = ({ connection, definition }: McpTool): Owner => ({
  connection: connection.name,
  tool: definition.name,
});

function clash(tool: McpTool, owner: Owner): string {
  return (
    `The tool name "${tool.name}" belongs to "${owner.tool}" of connection "${owner.connection}", ` +
    `and is also given to "${tool.definition.name}" of connection "${tool.connection.name}".`
  );
}

/** For each tool, the owner that keeps it from having its name. Those who had a name before come first. */
function rivalsOf(
  tools: readonly McpTool[],
  owners: ReadonlyMap<string, Owner>,
  lasting: boolean,
): (Owner | undefined)[] {
  /** The position of each name's holder. */
  const holders = new Map<string, number>();
  tools.forEach(({ name, connection, definition }, index) => {
    const owner = owners.get(name);
    const had = owner?.connection === connection.name && owner.tool === definition.name;
    if (had && !holders.has(name)) holders.set(name, index);
  });

  return tools.map((tool, index) => {
    const holder = holders.get(tool.name);
    if (holder !== undefined)
      return holder === index ? undefined : ownerOf(tools[holder] as McpTool);
    const former = lasting ? owners.get(tool.name) : undefined;
    if (former && former.connection !== tool.connection.name) return former;
    holders.set(tool.name, index);
    return undefined;
  });
}

/**
 * Makes the names of each list unique. A duplicate in the first list is a set-up mistake and an
 * error; in a later one, the newcomer is left out with a warning.
 *
 * @param lasting - Whether a name stays with its connection after its tool has gone.
 */
export function claimNames(lasting: boolean): ToolOperator {
  const owners = new Map<string, Owner>();
  let previous: readonly McpTool[] | undefined;

  return mapEachList((tools) => {
    // Where no history counts, distinct names are all there is to check.
    if (!(lasting && previous) && hasDistinctNames(tools)) {
      previous = tools;
      return undefined;
    }
    if (!lasting) owners.clear();
    for (const tool of previous ?? []) owners.set(tool.name, ownerOf(tool));
    const rivals = rivalsOf(tools, owners, lasting);
    const clashes = tools.map((tool, index) => rivals[index] && clash(tool, rivals[index]));
    const refused = clashes.findIndex(Boolean);
    if (!previous) {
      const advice = 'Filter one out, or use a prefix generator that tells them apart.';
      const connection = tools[refused]?.connection.name;
      throw new McpClientError('duplicate-tool', `${clashes[refused]} ${advice}`, { connection });
    }
    previous = tools.filter((_, index) => !rivals[index]);
    if (refused === -1) return undefined;
    // By position, since a list may hold one tool twice.
    return (index) =>
      (tool, { warn }) => {
        const problem = clashes[index];
        if (!problem) return tool;
        warn(`${problem} The second is left out.`);
        return undefined;
      };
  });
}
