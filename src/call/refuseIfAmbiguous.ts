import { plainName } from '../catalog/names/spelling.js';
import { excerpt } from '../data/text.js';
import { McpClientError } from '../model/errors.js';
import type { OwnCallOptions } from '../model/ownCalls.js';
import type { McpTool } from '../model/tool.js';
import type { Servers } from './origin.js';

/** Whether a tool has its name because of its place in the config, as the default names have. */
function isNamedByOrder({ name, definition }: McpTool): boolean {
  const stem = name.replace(/^alt_\d+_/, '');
  return name === definition.name || plainName(definition.name).endsWith(stem);
}

/**
 * The default names go to the earliest server that has them. While an earlier server has never listed
 * its tools, a name may therefore be that server's. Throws if it is too risky to call by such a name.
 */
export function refuseIfAmbiguous(
  tool: McpTool,
  { connections }: Servers,
  ambiguous: OwnCallOptions['ambiguous'],
): void {
  const isRisky = tool.definition.annotations?.destructiveHint === true;
  if (ambiguous === 'allow' || !isRisky) return;
  const own = tool.connection.name;
  const all = [...connections];
  const absent = all
    .slice(
      0,
      Math.max(
        0,
        all.findIndex(([name]) => name === own),
      ),
    )
    .filter(([, { snapshot }]) => snapshot.listings === 0);
  if (absent.length === 0 || !isNamedByOrder(tool)) return;
  const names = absent.map(([name]) => `"${name}"`).join(', ');
  const safeWays = `use connection("${own}").callTool("${excerpt(tool.definition.name)}"), or prefixGenerator: serverPrefix()`;
  const message = `Tool "${tool.name}" was not called, because that name may belong to ${names}, which comes before "${own}" and has not listed its tools. To call the tool of "${own}", ${safeWays}.`;
  const cause = absent[0]?.[1].snapshot.error;
  throw new McpClientError('unknown-tool', message, { connection: own, cause });
}
