import { decode, duration, within, type Scope } from '../codecs.js';
import { fieldsAt, isFields, type Fields } from '../data.js';
import { entriesAt, hasSchema, type Dialect } from './dialect.js';
import { longerOf, withTimeout } from './timeouts.js';

const isEntry = ({ type, command }: Fields) => type === 'remote' || Array.isArray(command);

function withLimits(scope: Scope, fields: Fields): Fields {
  if (!isFields(fields.timeout)) return withTimeout(scope, fields, 'ms');
  const time = duration(scope.expand);
  const props = { startup: time, catalog: time, request: time, execution: time };
  const limits = decode(within(scope, 'timeout'), props, fields.timeout);
  const { startup, catalog, request, execution = request } = limits;
  const requestTimeoutMs = longerOf(startup, longerOf(catalog, execution));
  return { requestTimeoutMs, ...fields, timeout: undefined };
}

/** `opencode.json`. Its first version has the servers right under `mcp`, its second under `mcp.servers`. */
export const opencode: Dialect = {
  matches: ({ fileName = '', root }) =>
    !('mcpServers' in root) &&
    (/^opencode\.jsonc?$/.test(fileName) ||
      hasSchema(root, 'opencode.ai') ||
      entriesAt(root, 'mcp').some(isEntry) ||
      entriesAt(fieldsAt(root, 'mcp'), 'servers').some(({ command }) => Array.isArray(command))),
  path: (root) => {
    const { servers } = fieldsAt(root, 'mcp');
    return isFields(servers) && !isEntry(servers) ? ['mcp', 'servers'] : ['mcp'];
  },
  placeholders: 'opencode',

  translate(scope, fields) {
    if (Object.keys(fields).join() !== 'enabled') return withLimits(scope, fields);
    return scope.reading.warn(scope.place([]), 'is skipped: another file defines this server.');
  },
};
