import { addIfNew, groupBy } from '../../data/values.js';
import { serverBehind } from '../../model/serverBehind.js';
import type { McpTool } from '../../model/tool.js';
import { NameTable } from './nameTable.js';
import { plainName, serverName } from './spelling.js';

type Tools = readonly McpTool[];

/**
 * Spring AI's names: `search`, then `alt_1_search`, in config order. They depend on which servers have
 * listed their tools, so a name that turns out to be another tool's is withdrawn from both.
 */
export class DefaultNames {
  readonly #table = new NameTable();
  /** The connections that have had tools. */
  readonly #seen = new Set<string>();

  /** One tool's name. */
  nameOf(connection: string, tool: string): string {
    return this.#table.claim(plainName(tool), [connection, tool]);
  }

  /** The names of a whole catalog. */
  namesOf(tools: Tools): string[] {
    const byConnection = groupBy(tools, ({ connection }) => connection.name);
    const isFirstCatalog = this.#seen.size === 0;
    for (const [connection, own] of byConnection) {
      const server = own[0] && serverBehind(own[0].connection);
      const isLate = addIfNew(this.#seen, connection) && !isFirstCatalog;
      const names = own.map(({ definition }) => definition.name);
      if (isLate && (server?.hasListedOnce ?? true))
        this.#withdrawFromLater(connection, names, server?.configOrder ?? [...byConnection.keys()]);
      this.#claimAll(connection, names);
    }
    return tools.map(({ connection, definition }) => this.nameOf(connection.name, definition.name));
  }

  /** A server has come late. The names that later servers were given in its absence would have been its own. */
  #withdrawFromLater(connection: string, tools: readonly string[], order: readonly string[]): void {
    const later = new Set(order.slice(order.indexOf(connection) + 1));
    for (const tool of tools) {
      const rivals = this.#table.holdersOf(plainName(tool)).filter(([other]) => later.has(other));
      if (rivals.length === 0) continue;
      for (const owner of [[connection, tool] as const, ...rivals])
        this.#table.nameAfterServer(owner, ...owner);
    }
  }

  /** Within one server, a tool whose name needs no rewriting chooses first. */
  #claimAll(connection: string, tools: readonly string[]): void {
    const table = this.#table;
    const displaced = tools.filter(
      (tool) => plainName(tool) !== tool || !table.reserve(tool, [connection, tool]),
    );
    for (const tool of displaced) {
      const [group, lookalike = ''] = table.ownerOf(tool) ?? [];
      // `get-user` was listed first, and has the name of `get_user`.
      if (group === connection && this.nameOf(connection, lookalike) === tool) {
        const shared = serverName(connection, tool);
        for (const each of [tool, lookalike])
          table.nameAfterServer([connection, each], connection, each, shared);
      }
      this.nameOf(connection, tool);
    }
  }
}
