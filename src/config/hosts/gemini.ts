import { basename } from 'node:path';
import { fieldsAt } from '../data.js';
import { entriesAt, hasSchema, type Dialect, type HostFile } from './dialect.js';
import { withTimeout } from './timeouts.js';

function hasGeminiKeys({ root }: HostFile): boolean {
  const { allowed, excluded } = fieldsAt(root, 'mcp');
  return (
    (allowed ?? excluded ?? root.contextFileName) !== undefined ||
    entriesAt(root, 'mcpServers').some((entry) => 'httpUrl' in entry || 'trust' in entry)
  );
}

function isGeminis(file: HostFile): boolean {
  const { fileName, folder, root } = file;
  if (fileName === 'gemini-extension.json' || hasSchema(root, 'gemini-cli')) return true;
  if (fileName === undefined) return hasGeminiKeys(file);
  const isInItsFolder = ['.gemini', 'gemini-cli'].includes(basename(folder));
  return isInItsFolder || (fileName === 'settings.json' && hasGeminiKeys(file));
}

/** To Gemini CLI, `look(city)` admits the tool `look`. */
export function withoutArguments<T>(name: T): T | string {
  return typeof name === 'string' ? name.replace(/\(.*/s, '') : name;
}

/** Gemini CLI's `settings.json`, and the manifest of one of its extensions. */
export const gemini: Dialect = {
  matches: isGeminis,
  placeholders: 'dollar',

  translate(scope, fields) {
    const { includeTools } = fields;
    return {
      ...withTimeout(scope, fields, 'ms'),
      includeTools: Array.isArray(includeTools) ? includeTools.map(withoutArguments) : includeTools,
    };
  },
};
