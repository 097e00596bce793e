import type { Subscription } from 'rxjs';
import { messageOf } from '../../model/errors.js';
import type { ToolContext } from '../../model/tool.js';
import type { HeaderSource } from '../address.js';
import type { LinkHost } from '../link.js';
import { isHeaderName, isHeaderValue } from './headerSyntax.js';

/** What reading headers needs in order to fail, and to mask them. */
export type HeadersHost = Pick<LinkHost, 'fault' | 'secrets'>;

/** The part of a URL that errors may show. */
export function shownUrl(url: URL): string {
  return `${url.protocol}//${url.host}${url.pathname}`;
}

/** A connection's own headers for one request, with names in lower case. They are masked at least while `request` is open. */
export async function headersFor(
  source: HeaderSource | undefined,
  context: ToolContext | undefined,
  host: HeadersHost,
  request?: Subscription,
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
    if (typeof source === 'function') host.secrets.note(name, value, request);
    headers[name.toLowerCase()] = value.trim();
  }
  return headers;
}
