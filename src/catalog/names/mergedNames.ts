import { byName, joinDistinct } from '../../data/byName.js';
import { hasIdentity, identityOf, type McpTool } from '../../model/tool.js';
import { NameTable, type Owner } from './nameTable.js';
import { renamer } from './renamer.js';
import { isServerName } from './spelling.js';

type Tools = readonly McpTool[];

/** One source's tools. */
export interface SourceTools {
  readonly tools: Tools;
  /** The name that the source itself has for a connection which the merge has renamed. */
  readonly ownNameOf: (connection: string) => string;
}

const ownerOf = (source: number, { name, connection }: McpTool): Owner => [
  `${source} ${connection.name}`,
  name,
];

/**
 * Makes the function that joins the sources' lists. A name stays with the tool that got it, and only a
 * clash changes one. The first source may have thousands of tools, and be merged anew for each
 * request, so its first list is taken as it is and looked into only by name.
 */
export function mergedNames(): (sources: readonly SourceTools[]) => Tools {
  let base: Tools | undefined;
  const table = new NameTable((name) => {
    const tool = base && (byName(base).get(name) as McpTool | undefined);
    return tool && ownerOf(0, tool);
  });
  const rename = renamer();
  let hasWithdrawn = false;

  /** A name from `serverPrefix()` is meant to be the same in each request, so an earlier source cannot take it. */
  function withdrawIfTaken(sources: readonly SourceTools[], index: number, tool: McpTool): void {
    const { name, connection, definition } = tool;
    const ownName = sources[index]?.ownNameOf(connection.name) ?? '';
    sources.slice(0, index).forEach(({ tools }, earlier) => {
      const rival = byName(tools).get(name) as McpTool | undefined;
      if (!rival || hasIdentity(rival, identityOf(tool))) return;
      if (!isServerName(name, ownName, definition.name)) return;
      table.nameAfterServer(ownerOf(index, tool), connection.name, definition.name, name);
      // Two connections of one name: the name is rightly the first one's.
      if (rival.connection.name === ownName && rival.definition.name === definition.name) return;
      hasWithdrawn = true;
      const owner = ownerOf(earlier, rival);
      table.nameAfterServer(owner, rival.connection.name, rival.definition.name, name);
    });
  }

  return (sources) => {
    base ??= sources[0]?.tools;
    const isBase = (tools: Tools, index: number) => index === 0 && tools === base && !hasWithdrawn;
    // Those whose names are free choose first, so that a new `alt_1_x` takes nobody's name.
    sources.forEach(({ tools }, index) => {
      if (isBase(tools, index)) return;
      for (const tool of tools) {
        table.reserve(tool.name, ownerOf(index, tool));
        if (index > 0) withdrawIfTaken(sources, index, tool);
      }
    });
    const named = sources.map(({ tools }, index) =>
      isBase(tools, index)
        ? tools
        : tools.map((tool) => rename(tool, table.claim(tool.name, ownerOf(index, tool)))),
    );
    return joinDistinct(named);
  };
}
