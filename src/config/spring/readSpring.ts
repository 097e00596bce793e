import { defined } from '../../data/values.js';
import { keyword, decode, duration, flag, refine, word } from '../codecs.js';
import type { Settings } from '../options.js';
import type { Reading } from '../reading.js';
import { readServerMap, serverPaths, type Entries } from '../serverMap.js';
import { originOf, parseSource, type Source } from '../source.js';
import { below, bind } from './bind.js';
import { declaredIn, isAboutConnections, readDeclared } from './connections.js';
import { CLIENT_KEYS } from './keys.js';
import { activeLayers } from './layers.js';
import { resourcePath } from './locations.js';
import { overrides } from './overrides.js';
import { flatten, isUnder, PREFIX, SPRING_SYNTAX, springExpander } from './properties.js';

/** Whether any document of a file, active or not, has a property of the client. */
function mentionsClient({ documents, label }: Source): boolean {
  return documents.some((document) => flatten(document, label).some((it) => isUnder(it, PREFIX)));
}

function readServersFile(
  reading: Reading,
  source: Source,
  wanted: (name: string) => boolean,
): Entries {
  // Spring takes the first key, whatever its name.
  const first = Object.keys(source.documents[0] ?? {})
    .slice(0, 1)
    .map((key) => [key]);
  const paths = [serverPaths(reading, source), first].find(({ length }) => length > 0);
  if (paths) return readServerMap(reading, source, paths, wanted);
  return reading.fail(source.label, 'is empty. For no servers, write { "mcpServers": {} }.') ?? [];
}

/** Decodes a Spring file with its profiles, imports and overrides. There is no result if none mentions the client. */
export function readSpring(reading: Reading, source: Source): Settings | undefined {
  const files = activeLayers(reading, source);
  const fromFiles = below(files, PREFIX);
  const layers = [...fromFiles, overrides(reading, fromFiles)];
  if (layers.flat().length === 0 && !mentionsClient(source)) return undefined;

  const expand = springExpander(reading, files);
  const general = layers.map((layer) => layer.filter((it) => !isAboutConnections(it)));
  const { fields, place } = bind(reading, general, CLIENT_KEYS, source.label);
  const scope = {
    reading,
    place,
    expand,
    folder: source.folder,
    commas: true,
    syntax: SPRING_SYNTAX,
  };
  const props = {
    enabled: flag(expand),
    name: word(expand),
    version: word(expand),
    initialized: flag(expand),
    type: keyword(expand, { SYNC: 'SYNC', ASYNC: 'ASYNC' }),
    'request-timeout': duration(expand),
    'root-change-notification': flag(expand),
    'stdio.root-change-notification': flag(expand),
    'toolcallback.enabled': flag(expand),
    'annotation-scanner.enabled': flag(expand),
  };
  const client = decode(scope, props, fields);
  const settings = defined({
    enabled: client.enabled,
    name: client.name ?? 'spring-ai-mcp-client',
    version: client.version,
    initialized: client.initialized,
    type: client.type,
    requestTimeoutMs: client['request-timeout'],
    rootChangeNotification:
      client['root-change-notification'] ?? client['stdio.root-change-notification'],
    toolCallbacks: client['toolcallback.enabled'],
    annotationScanner: client['annotation-scanner.enabled'],
  });
  if (client.enabled === false) return { ...settings, connections: {} };

  const declared = declaredIn(layers);
  const inline = new Set(declared.map(({ name }) => name));
  const key = 'stdio.servers-configuration';
  const serversFile = refine(word(expand), (resource) => {
    const path = resourcePath(reading, source, resource);
    return parseSource(reading, reading.readNamed(path), originOf(path));
  });
  const servers = decode(scope, { [key]: serversFile }, fields)[key];
  const listed = servers ? readServersFile(reading, servers, (name) => !inline.has(name)) : [];
  return {
    ...settings,
    connections: Object.fromEntries([...listed, ...readDeclared(scope, declared)]),
  };
}
