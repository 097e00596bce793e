import type { Tool } from '@modelcontextprotocol/client';
import type { Setup } from '../connection/setup.js';
import type { ConnectionSettings } from './options.js';

/** Applies `includeTools` and `excludeTools`. A name that matches nothing may be a slip that leaves a tool open, so it is reported. */
export function toolSelection({
  includeTools,
  excludeTools = [],
}: ConnectionSettings): Setup['select'] {
  if (!includeTools && excludeTools.length === 0) return (tools) => tools;
  const included = includeTools && new Set(includeTools);
  const excluded = new Set(excludeTools);
  const wanted = ({ name }: Tool) => (included?.has(name) ?? true) && !excluded.has(name);
  const reported = new Set<string>();

  return (tools, warn) => {
    const listed = new Set(tools.map(({ name }) => name));
    for (const name of [...(included ?? []), ...excluded]) {
      if (listed.has(name) || reported.has(name)) continue;
      reported.add(name);
      const key = excluded.has(name) ? 'excludeTools' : 'includeTools';
      warn(
        `${key} has "${name}", but the server lists no such tool. Use the server's own spelling.`,
      );
    }
    return tools.filter(wanted);
  };
}
