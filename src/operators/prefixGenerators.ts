import type { PrefixGenerator } from '../core/tool.js';
import { digest } from './digest.js';

const MAX_LENGTH = 64;

const format = (name: string) => name.replace(/[^\p{L}\p{N}]/gu, '_');

/** The end of a name, never starting inside a surrogate pair. */
const lastChars = (name: string, length: number) =>
  name.length <= length ? name : name.slice(-length).replace(/^[\udc00-\udfff]/, '');

/**
 * Keeps tools' own names where it can. The first `search` stays `search`; the next ones become
 * `alt_1_search`, `alt_2_search`.
 *
 * @remarks
 * Each character that is not a letter or digit becomes `_`, and a name is cut from the start to 64
 * characters. A generator remembers the names that it has given, so make one for each client.
 */
export function defaultPrefixGenerator(): PrefixGenerator {
  const given = new Map<string, Map<string, string>>();
  const taken = new Set<string>();
  const alternatives = new Map<string, number>();

  function freeName(wanted: string): string {
    let name = wanted;
    while (taken.has(name)) {
      const count = (alternatives.get(wanted) ?? 0) + 1;
      alternatives.set(wanted, count);
      const prefix = `alt_${count}_`;
      name = prefix + lastChars(wanted, MAX_LENGTH - prefix.length);
    }
    taken.add(name);
    return name;
  }

  return (connection, tool) => {
    const names = given.get(connection.name) ?? new Map<string, string>();
    const name = names.get(tool.name) ?? freeName(lastChars(format(tool.name), MAX_LENGTH));
    given.set(connection.name, names.set(tool.name, name));
    return name;
  };
}

/** Tools keep their servers' names exactly. Two with one name are a `duplicate-tool` error. */
export function noPrefix(): PrefixGenerator {
  return (_, tool) => tool.name;
}

/**
 * Names each tool after its connection, as in `files_read`. It has no state, so use it where names
 * are stored or replicas must agree.
 *
 * @remarks
 * A name over 64 characters is cut from the start, and ends in a hash of the whole.
 */
export function serverPrefix(): PrefixGenerator {
  return (connection, tool) => {
    const whole = `${connection.name}_${tool.name}`;
    const name = format(whole);
    return name.length <= MAX_LENGTH ? name : `${lastChars(name, MAX_LENGTH - 9)}_${digest(whole)}`;
  };
}
