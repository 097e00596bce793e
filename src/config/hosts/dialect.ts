import type { Scope } from '../codecs.js';
import { fieldsAt, isFields, type Fields, type KeyPath } from '../data.js';
import type { Origin } from '../source.js';

/** A host's file, as far as it is known before any entry is read. */
export interface HostFile extends Origin {
  readonly root: Fields;
}

/** What one host does differently from the common form of a server map. */
export interface Dialect {
  /** Whether a file is this host's. */
  readonly matches: (file: HostFile) => boolean;
  /** Where it keeps its servers, if not in one of the usual places. */
  readonly path?: (root: Fields) => KeyPath;
  /** `braces` is `${NAME}`, `dollar` adds `$NAME`, and `opencode` is `{env:NAME}`. */
  readonly placeholders: 'braces' | 'dollar' | 'opencode' | 'none';
  /** Rewrites the host's own keys of an entry as ours. Without a result, the entry is left out. */
  readonly translate?: (scope: Scope, fields: Fields, root: Fields) => Fields | undefined;
}

/** The maps in a map, which may be servers. */
export function entriesAt(parent: Fields, key: string): readonly Fields[] {
  return Object.values(fieldsAt(parent, key)).filter(isFields);
}

/** Whether a file's `$schema` is at an address that holds `part`. */
export function hasSchema({ $schema }: Fields, part: string): boolean {
  return typeof $schema === 'string' && $schema.includes(part);
}
