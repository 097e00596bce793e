import { DefaultNames } from '../catalog/names/defaultNames.js';
import { serverNames } from '../catalog/names/serverNames.js';
import { serverName } from '../catalog/names/spelling.js';
import type { McpTool, PrefixGenerator } from '../model/tool.js';

/** Names a whole catalog at once, each tool differently. A tool without a name is left out. */
export type CatalogNamer = (tools: readonly McpTool[]) => readonly (string | undefined)[];

const NAMER = Symbol('namer');

const withNamer = (generator: PrefixGenerator, namer: CatalogNamer): PrefixGenerator =>
  Object.assign(generator, { [NAMER]: namer });

/** The built-in generators' rules are about a tool's neighbours, so `prefixTools` asks them for all names at once. */
export function namerOf(generator: PrefixGenerator): CatalogNamer | undefined {
  return (generator as { [NAMER]?: CatalogNamer })[NAMER];
}

/**
 * Keeps tools' own names where it can. The first `search` stays `search`; the next ones become
 * `alt_1_search`, `alt_2_search`.
 *
 * @remarks
 * Each character that is not a letter or digit becomes `_`, and a name is cut from the start to 64
 * characters. If a server comes late and has a name that a server after it was given meanwhile, both
 * tools get their {@link serverPrefix} names. A generator remembers the names that it has given, so
 * make one for each client.
 */
export function defaultPrefixGenerator(): PrefixGenerator {
  const names = new DefaultNames();
  return withNamer(
    (connection, tool) => names.nameOf(connection.name, tool.name),
    (tools) => names.namesOf(tools),
  );
}

/** Tools keep their servers' names exactly. Two with one name are a `duplicate-tool` error. */
export function noPrefix(): PrefixGenerator {
  return (_, tool) => tool.name;
}

/**
 * Names each tool after its connection, as in `files_read`. A name depends only on the present lists,
 * so use it where names are stored or replicas must agree.
 *
 * @remarks
 * A name over 64 characters is cut from the start, and ends in a digest of the whole. Where two tools
 * would get one name, as `get-user` and `get_user` do, both get a digest.
 */
export function serverPrefix(): PrefixGenerator {
  return withNamer((connection, tool) => serverName(connection.name, tool.name), serverNames);
}
