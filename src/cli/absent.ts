import type { Listed } from '../config/reading.js';
import { McpClientError } from '../index.js';
import { oneLine } from './text.js';

/** A server of the config file whose tools and content are not known. */
export interface Absent {
  readonly name: string;
  readonly why: 'failed' | 'was left out';
}

/** The servers that failed or that `--skip-invalid` left out. With `before`, only those ahead of that one. */
export function absentServers(
  listed: readonly Listed[],
  failed: readonly string[],
  before?: string,
): readonly Absent[] {
  const end = listed.findIndex(({ name, isLeftOut }) => name === before && !isLeftOut);
  return (end < 0 ? listed : listed.slice(0, end)).flatMap(({ name, isLeftOut }): Absent[] => {
    if (isLeftOut) return [{ name, why: 'was left out' }];
    return failed.includes(name) ? [{ name, why: 'failed' }] : [];
  });
}

/** The error for a name without a server in it, which might be meant for an absent server. */
export function mayBeAnothers(name: string, absent: readonly Absent[], advice: string): Error {
  const others = absent.map((each) => `"${each.name}", which ${each.why}`).join(', or to ');
  return new McpClientError(
    absent.some(({ why }) => why === 'failed') ? 'connect' : 'config',
    oneLine(`"${name}" was not used, because that name may belong to ${others}. ${advice}`),
  );
}
