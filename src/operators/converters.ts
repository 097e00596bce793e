import {
  TOOL_CONTEXT_MCP_EXCHANGE_KEY,
  type MetaConverter,
  type ToolContext,
} from '../model/tool.js';
import { isRecord } from '../data/values.js';

type Entry = [key: string, value: unknown];

const PROGRESS_TOKEN = 'progressToken';
const SECRET_KEY =
  /passw(?:or)?d|passphrase|token|secret|authorization|bearer|cookie|credential|jwt|(?:api|access|private|signing|encryption)[-_]?key|session[-_]?id|^auth$/i;

/** A converter that works on the entries which the default one would pass. */
function overEntries(convert: (entries: Entry[]) => Entry[]): MetaConverter {
  const passes = ([key, value]: Entry) =>
    key !== TOOL_CONTEXT_MCP_EXCHANGE_KEY && (value ?? null) !== null;
  return (context) =>
    context ? Object.fromEntries(convert(Object.entries(context).filter(passes))) : {};
}

/** Passes the whole context, `progressToken` included, except `exchange` and null or undefined values. */
export function defaultConverter(): MetaConverter {
  return overEntries((entries) => entries);
}

/** Passes nothing. */
export function noOpConverter(): MetaConverter {
  return () => ({});
}

/** Passes only these keys. */
export function pickKeys(...keys: string[]): MetaConverter {
  return overEntries((entries) => entries.filter(([key]) => keys.includes(key)));
}

/**
 * Renames each key, except `progressToken`.
 *
 * @example
 * ```ts
 * mapKeys((key) => `com.example/${key}`);
 * ```
 */
export function mapKeys(rename: (key: string) => string): MetaConverter {
  return overEntries((entries) =>
    entries.map(([key, value]) => [key === PROGRESS_TOKEN ? key : rename(key), value]),
  );
}

/**
 * Transforms each value, except that of `progressToken`.
 *
 * @example
 * ```ts
 * mapValues((value) => (value instanceof Date ? value.toISOString() : value));
 * ```
 */
export function mapValues(transform: (value: unknown, key: string) => unknown): MetaConverter {
  return overEntries((entries) =>
    entries.map(([key, value]) => [key, key === PROGRESS_TOKEN ? value : transform(value, key)]),
  );
}

/**
 * Adds fixed or computed entries. They win over the context's.
 *
 * @example
 * ```ts
 * addEntries(() => ({ sentAt: Date.now() }));
 * ```
 */
export function addEntries(
  entries: ToolContext | ((context: ToolContext | undefined) => ToolContext),
): MetaConverter {
  const pass = defaultConverter();
  return (context) => ({
    ...pass(context),
    ...(typeof entries === 'function' ? entries(context) : entries),
  });
}

/**
 * Drops each key, at any depth and in any case, that names a credential: one that contains `password`,
 * `passphrase`, `token`, `secret`, `authorization`, `bearer`, `cookie`, `credential` or `jwt`, an API,
 * access, private, signing or encryption key, a session id, or is just `auth`. It keeps `progressToken`.
 */
export function dropSecrets(): MetaConverter {
  const isSecret = (key: string) => key !== PROGRESS_TOKEN && SECRET_KEY.test(key);
  const clean = (value: unknown): unknown => {
    if (Array.isArray(value)) return value.map(clean);
    if (!isRecord(value)) return value;
    // What goes on the wire is what `toJSON` gives, as for a Date.
    if (typeof value.toJSON === 'function') return clean((value.toJSON as () => unknown)());
    return Object.fromEntries(cleanEntries(Object.entries(value)));
  };
  const cleanEntries = (entries: Entry[]): Entry[] =>
    entries.filter(([key]) => !isSecret(key)).map(([key, value]) => [key, clean(value)]);
  return overEntries(cleanEntries);
}
