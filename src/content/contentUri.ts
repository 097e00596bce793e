import type { ContentBlock } from '@modelcontextprotocol/client';
import { digest } from '../data/digest.js';

/**
 * A connection's name as the start of a URI scheme. Hosts refuse a scheme with any character but
 * letters, digits, `+`, `-` and `.`, and put it in lower case.
 */
function schemeOf(connection: string): string {
  if (/^[a-z][a-z\d_-]*$/.test(connection)) return connection.replaceAll('_', '.');
  const words = connection.toLowerCase().match(/[a-z][a-z\d]*/g) ?? ['server'];
  return `${words.join('-')}.${digest(connection)}`;
}

/** Content's name for a server's URI or URI template, as in `docs+file:///a.md`. */
export function contentUri(connection: string, uri: string): string {
  return `${schemeOf(connection)}+${uri}`;
}

/** The reverse of {@link contentUri}. It also takes a connection's name as it is spelled in the config. */
export function splitContentUri(
  connections: readonly string[],
  name: string,
): { readonly connection: string; readonly uri: string } | undefined {
  const splitAfter = (prefixOf: (connection: string) => string) => {
    const connection = connections.find((each) => name.startsWith(`${prefixOf(each)}+`));
    if (connection === undefined) return undefined;
    return { connection, uri: name.slice(prefixOf(connection).length + 1) };
  };
  return splitAfter(schemeOf) ?? splitAfter((connection) => connection);
}

/** A block of a result or prompt, with content's name for the resource that it links or embeds. */
export function withContentUri(connection: string, block: ContentBlock): ContentBlock {
  if (block.type === 'resource_link') return { ...block, uri: contentUri(connection, block.uri) };
  if (block.type !== 'resource') return block;
  const uri = contentUri(connection, block.resource.uri);
  return { ...block, resource: { ...block.resource, uri } };
}
