import { tap } from 'rxjs';
import { McpClientError } from '../model/errors.js';
import { memoize } from '../data/memoize.js';
import { isForModels } from '../model/visibility.js';
import { mapTools, portableNames, portableSchemas } from '../index.js';
import type { McpTool, SyncToolSource, ToolOperator, ToolSource } from '../index.js';

/** A source as a model gets it. */
export interface ModelView {
  readonly source: ToolSource;
  /** The tools that the model can reach now. Behind `toolSearch`, these are more than `source` lists. */
  readonly reachable: () => readonly McpTool[];
}

/** A name that ends in a digest may have lost all its meaning, so the description keeps the server's name. */
function keepLostName(tool: McpTool): McpTool {
  const { name, description, title } = tool.definition;
  if (!/_[\da-f]{8}$/.test(tool.name) || tool.name.endsWith(name)) return tool;
  const explained = [name, description || title].filter(Boolean).join(': ');
  return { ...tool, definition: { ...tool.definition, description: explained } };
}

/** The operators between a catalog and a model. Each call gives new ones, since they remember names. */
export function modelOperators(portable: boolean): ToolOperator[] {
  const forModels = mapTools((tool) => (isForModels(tool) ? tool : undefined));
  return portable
    ? [forModels, portableNames(), mapTools(keepLostName), portableSchemas()]
    : [forModels];
}

function createView(source: ToolSource, portable: boolean): ModelView {
  let latest: readonly McpTool[] = [];
  const remember: ToolOperator = tap((tools) => (latest = tools));
  return { source: source.view(...modelOperators(portable), remember), reachable: () => latest };
}

const portableView = memoize((source: ToolSource) => createView(source, true));
const plainView = memoize((source: ToolSource) => createView(source, false));

/**
 * The view of a source that chats and adapters offer to a model. There is one for each source, so
 * that a name in a conversation means the same tool at the next turn.
 */
export function modelView(tools: ToolSource | SyncToolSource, portable: boolean): ModelView {
  if (typeof tools?.view !== 'function') {
    throw new McpClientError('config', 'tools must be a client or a view.');
  }
  return (portable ? portableView : plainView)('async' in tools ? tools.async : tools);
}
