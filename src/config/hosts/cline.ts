import { basename } from 'node:path';
import { entriesAt, type Dialect } from './dialect.js';
import { withTimeout } from './timeouts.js';

/** Cline's file, and that of its fork Roo Code. */
export const cline: Dialect = {
  matches: ({ fileName, folder, root }) =>
    (fileName === 'cline_mcp_settings.json' ||
      (fileName !== undefined && basename(folder) === '.roo')) &&
    // Such an entry was copied from Gemini CLI, which has another unit of time.
    !entriesAt(root, 'mcpServers').some((entry) => 'httpUrl' in entry),
  placeholders: 'braces',
  translate: (scope, fields) => withTimeout(scope, fields, 's'),
};
