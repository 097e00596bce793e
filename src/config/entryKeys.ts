import { isFields, own, relaxed, type Fields, type KeyPath } from './data.js';
import { LOCAL_KEYS, REMOTE_KEYS } from './entry.js';
import { DENYING } from './toolLists.js';

/** The keys for an address. The first that an entry has counts. */
export const URL_KEYS = ['httpUrl', 'serverUrl', 'url'] as const;

/** The keys for a transport. The first that an entry has counts. */
export const TYPE_KEYS = ['type', 'transportType', 'transport'] as const;

/** The keys of a local server in a server map. */
export const LOCAL = [...LOCAL_KEYS, ...TYPE_KEYS];

/** The keys of a remote server in a server map. Its variables serve its placeholders. */
export const REMOTE = [...REMOTE_KEYS, ...URL_KEYS, ...TYPE_KEYS, 'env', 'envFile'];

const SYNONYMS = { environment: 'env', httpHeaders: 'headers' };
const KEYS = new Map([
  ...Object.entries(SYNONYMS).map(([synonym, key]) => [relaxed(synonym), key] as const),
  ...[...LOCAL, ...REMOTE].map((key) => [relaxed(key), key] as const),
]);

/** The keys whose maps hold further keys of the entry, and those of them that have other names there. */
const NESTED: Readonly<Record<string, Readonly<Record<string, string>>>> = {
  transport: {},
  command: { path: 'command' },
  tools: { include: 'includeTools', exclude: 'excludeTools' },
};

interface Field {
  readonly key: string;
  readonly path: KeyPath;
  readonly value: unknown;
}

function lifted(key: string, value: unknown): readonly Field[] {
  const renamed = own(NESTED, key);
  const whole = [{ key, path: [key], value }];
  if (!renamed || !isFields(value)) return whole;
  if (key !== 'transport' && !Object.keys(renamed).some((inner) => inner in value)) return whole;
  return Object.entries(value).map(([inner, value]) => ({
    key: own(renamed, inner) ?? inner,
    path: [key, inner],
    value,
  }));
}

/** An entry under our spelling of its keys, with nested ones lifted, and where each key was. */
export function normalize(entry: Fields): { fields: Fields; paths: ReadonlyMap<string, KeyPath> } {
  const found = Object.entries(entry)
    .flatMap(([key, value]) => lifted(key, value))
    .filter(({ value }) => value != null)
    .map((field) => ({ ...field, key: KEYS.get(relaxed(field.key)) ?? field.key }));
  // A deny-list that is there in two spellings counts in both.
  const valueOf = ({ key, value }: Field) => {
    const all = DENYING.includes(key) ? found.filter((it) => it.key === key) : [];
    return all.length > 1 ? all.flatMap((it) => it.value) : value;
  };
  return {
    fields: Object.fromEntries(found.map((field) => [field.key, valueOf(field)])),
    paths: new Map(found.map(({ key, path }) => [key, path])),
  };
}

/** Splits a `command` that holds the arguments too: a list, as in opencode, or a line, as in Cursor. */
export function splitCommand(fields: Fields): Fields {
  const { command, args = [] } = fields;
  if (!Array.isArray(args)) return fields;
  if (Array.isArray(command)) {
    const [program, ...rest] = command as unknown[];
    return { ...fields, command: program, args: [...rest, ...(args as unknown[])] };
  }
  // A path may hold blanks, so only a bare name is split.
  if (args.length > 0 || typeof command !== 'string' || !/^[\w.-]+ [^"']*$/.test(command)) {
    return fields;
  }
  const [program, ...rest] = command.trim().split(/ +/);
  return { ...fields, command: program, args: rest };
}
