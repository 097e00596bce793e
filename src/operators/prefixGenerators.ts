import { digest } from '../data/digest.js';
import { fitName, NameTable } from '../catalog/names/nameTable.js';
import type { PrefixGenerator } from '../model/tool.js';

const format = (name: string) => name.replace(/[^\p{L}\p{N}_]/gu, '_');

/**
 * Keeps tools' own names where it can. The first `search` stays `search`; the next ones become
 * `alt_1_search`, `alt_2_search`.
 *
 * @remarks
 * Each character that is not a letter or digit becomes `_`, and a name is cut from the start to 64
 * characters. A generator remembers the names that it has given, so make one for each client.
 */
export function defaultPrefixGenerator(): PrefixGenerator {
  const table = new NameTable();
  return (connection, { name }) => table.claim(fitName(format(name)), connection.name, name);
}

/** Tools keep their servers' names exactly. Two with one name are a `duplicate-tool` error. */
export function noPrefix(): PrefixGenerator {
  return (_, tool) => tool.name;
}

/** A tool's name after its connection, with a digest that sets it apart from any that look alike. */
export function digestedName(connection: string, tool: string): string {
  const whole = `${connection}_${tool}`;
  return `${fitName(format(whole), 9)}_${digest(whole)}`;
}

const byServer: PrefixGenerator = (connection, tool) => {
  const name = format(`${connection.name}_${tool.name}`);
  return name === fitName(name) ? name : digestedName(connection.name, tool.name);
};

/**
 * Names each tool after its connection, as in `files_read`. It has no state, so use it where names
 * are stored or replicas must agree.
 *
 * @remarks
 * A name over 64 characters is cut from the start, and ends in a digest of the whole. Where two of
 * one server's tools would get one name, as `get-user` and `get_user` do, the newcomer gets a digest
 * too; of two that come together, the one whose name was rewritten.
 */
export function serverPrefix(): PrefixGenerator {
  return byServer;
}
