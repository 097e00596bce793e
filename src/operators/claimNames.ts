import { McpClientError } from '../core/errors.js';
import type { McpTool } from '../core/tool.js';
import { byName } from '../core/values.js';
import { warnAbout } from '../core/warnings.js';
import type { ListProjection } from './mapTools.js';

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

/** The tools that may have their names. Those who had a name before come first. */
function settle(
  tools: readonly McpTool[],
  owners: ReadonlyMap<string, Owner>,
  lasting: boolean,
  refuse: (tool: McpTool, rival: Owner) => void,
): McpTool[] {
  /** The position of each name's holder. */
  const holders = new Map<string, number>();
  tools.forEach(({ name, connection, definition }, index) => {
    const owner = owners.get(name);
    const had = owner?.connection === connection.name && owner.tool === definition.name;
    if (had && !holders.has(name)) holders.set(name, index);
  });

  const rivalOf = (tool: McpTool, index: number): Owner | undefined => {
    const holder = holders.get(tool.name);
    if (holder !== undefined)
      return holder === index ? undefined : ownerOf(tools[holder] as McpTool);
    const former = lasting ? owners.get(tool.name) : undefined;
    if (former && former.connection !== tool.connection.name) return former;
    holders.set(tool.name, index);
    return undefined;
  };

  return tools.filter((tool, index) => {
    const rival = rivalOf(tool, index);
    if (rival) refuse(tool, rival);
    return !rival;
  });
}

/**
 * Makes the names of each list in a series unique. A duplicate in the first list is a set-up mistake
 * and throws; in a later one, the newcomer is left out with a warning.
 *
 * @param lasting - Whether a name stays with its connection after its tool has gone.
 */
export function claimNames(lasting: boolean): ListProjection {
  const owners = new Map<string, Owner>();
  const reported = new WeakSet<McpTool>();
  let previous: readonly McpTool[] | undefined;

  return (tools) => {
    const refuse = (tool: McpTool, rival: Owner) => {
      if (!previous) {
        const advice = 'Filter one out, or use a prefix generator that tells them apart.';
        throw new McpClientError('duplicate-tool', `${clash(tool, rival)} ${advice}`, {
          connection: tool.connection.name,
        });
      }
      const message = `${clash(tool, rival)} The second is left out.`;
      if (!reported.has(tool)) warnAbout(message, tool.connection, (tools[0] ?? tool).connection);
      reported.add(tool);
    };

    // Where no history counts, distinct names are all there is to check.
    if (!(lasting && previous) && byName(tools).size === tools.length) return (previous = tools);
    if (!lasting) owners.clear();
    for (const tool of previous ?? []) owners.set(tool.name, ownerOf(tool));
    return (previous = settle(tools, owners, lasting, refuse));
  };
}
