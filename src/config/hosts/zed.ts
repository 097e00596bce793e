import type { Dialect } from './dialect.js';
import { withTimeout } from './timeouts.js';

/** Zed's `settings.json`. */
export const zed: Dialect = {
  matches: ({ root }) => 'context_servers' in root && !('mcpServers' in root),
  path: () => ['context_servers'],
  placeholders: 'none',

  translate(scope, { source, settings, ...fields }, root) {
    const isExtension = source === 'extension' || settings !== undefined;
    if (isExtension && !('command' in fields || 'url' in fields)) {
      return scope.reading.warn(scope.place([]), 'is skipped: only Zed can run its extensions.');
    }
    return withTimeout(scope, { timeout: root.context_server_timeout, ...fields }, 's');
  },
};
