import { messageOf } from '../../core/errors.js';
import type { ToolContext } from '../../core/tool.js';
import type { HeaderSource, LinkHost } from '../link.js';

/** Whether text may be the name of an HTTP header. */
export const isHeaderName = (name: string): boolean => /^[!#$%&'*+.^_`|~\w-]+$/.test(name);

/** Whether a value may stand in an HTTP header: no line break, and nothing beyond Latin-1. */
export const isHeaderValue = (value: unknown): value is string =>
  typeof value === 'string' && !/[^\t\x20-\x7e\x80-\xff]/.test(value);

/** The part of a URL that errors may show. */
export function shownUrl(url: URL): string {
  return `${url.protocol}//${url.host}${url.pathname}`;
}

/** A connection's own headers for one request, with names in lower case. */
export async function headersFor(
  source: HeaderSource | undefined,
  context: ToolContext | undefined,
  host: LinkHost,
): Promise<Record<string, string>> {
  const headers: Record<string, string> = {};
  let given;
  try {
    given = typeof source === 'function' ? await source(context) : source;
  } catch (cause) {
    throw host.fault('config', `has a headers function that threw: ${messageOf(cause)}`, { cause });
  }
  for (const [name, value] of Object.entries(given ?? {})) {
    if (value === undefined) continue;
    if (!isHeaderName(name) || !isHeaderValue(value)) {
      const text = `cannot send the header ${JSON.stringify(name)}: it must be one line of Latin-1 text.`;
      throw host.fault('config', text);
    }
    host.secrets.note(name, value);
    headers[name.toLowerCase()] = value;
  }
  return headers;
}
