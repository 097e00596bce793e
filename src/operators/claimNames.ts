import { McpClientError } from '../core/errors.js';
import type { McpTool } from '../core/tool.js';
import { warnAbout } from '../core/warnings.js';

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

/**
 * Makes the names of each list in a series unique. A duplicate in the first list is a set-up mistake
 * and throws; in a later one, the newcomer is left out with a warning.
 *
 * @param lasting - Whether a name stays with its connection after its tool has gone.
 */
export function claimNames(lasting: boolean): (tools: readonly McpTool[]) => McpTool[] {
  let owners: Map<string, Owner> | undefined;
  const reported = new WeakSet<McpTool>();

  return (tools) => {
    /** The position of each name's holder. Those who had a name before come first. */
    const holders = new Map<string, number>();
    tools.forEach(({ name, connection, definition }, index) => {
      const owner = owners?.get(name);
      const had = owner?.connection === connection.name && owner.tool === definition.name;
      if (had && !holders.has(name)) holders.set(name, index);
    });

    const rivalOf = (tool: McpTool, index: number): Owner | undefined => {
      const holder = holders.get(tool.name);
      if (holder !== undefined)
        return holder === index ? undefined : ownerOf(tools[holder] as McpTool);
      const former = lasting ? owners?.get(tool.name) : undefined;
      if (former && former.connection !== tool.connection.name) return former;
      holders.set(tool.name, index);
      return undefined;
    };

    const kept = tools.filter((tool, index) => {
      const rival = rivalOf(tool, index);
      if (!rival) return true;
      if (!owners) {
        const advice = 'Filter one out, or use a prefix generator that tells them apart.';
        throw new McpClientError('duplicate-tool', `${clash(tool, rival)} ${advice}`, {
          connection: tool.connection.name,
        });
      }
      if (!reported.has(tool))
        warnAbout(
          `${clash(tool, rival)} The second is left out.`,
          tool.connection,
          (tools[0] ?? tool).connection,
        );
      reported.add(tool);
      return false;
    });

    const next = lasting && owners ? owners : new Map<string, Owner>();
    for (const tool of kept) next.set(tool.name, ownerOf(tool));
    owners = next;
    return kept;
  };
}
