import { unescapeBytes } from '../data/text.js';
import { isRecord } from '../data/values.js';
import type { ConnectionConfig } from '../index.js';
import { shortestSecret } from '../model/secrets.js';

const textsAt = (entry: object, keys: readonly string[]): string[] =>
  keys
    .map((key): unknown => Reflect.get(entry, key))
    .flatMap((value) => (isRecord(value) ? Object.values(value) : value))
    .filter((value) => typeof value === 'string');

const isLong = (part: string) => part.length >= shortestSecret('');

/** What a message may quote of a value that is a URL, or stands in one and so is rewritten. */
function partsOf(value: string, url: string | undefined): string[] {
  const parts = [];
  if (/^[\w+.-]+:\/\//.test(value) && URL.canParse(value)) {
    const { password, pathname } = new URL(value);
    if (password.length >= shortestSecret('password'))
      parts.push(password, unescapeBytes(password));
    if (isLong(pathname)) parts.push(pathname);
  } else if (url?.includes(value)) {
    const { host, pathname } = new URL(url);
    const inPath = new URL(`http://host/${value}`).pathname.slice(1);
    if (isLong(inPath) && (host + pathname).includes(inPath)) parts.push(inPath);
    if (host.includes(value.toLowerCase())) parts.push(value.toLowerCase());
  }
  return parts;
}

/** Has the client mask what placeholders have put into an entry. */
export function withSecrets(
  entry: ConnectionConfig,
  filledIn: ReadonlySet<string>,
): ConnectionConfig {
  const [url] = textsAt(entry, ['url']);
  const maskedAnyway = textsAt(entry, [url === undefined ? 'env' : 'headers']).filter(isLong);
  const texts = textsAt(entry, ['command', 'args', 'env', 'cwd', 'url', 'headers']);
  const written = [...texts, unescapeBytes(url ?? '')].join('\0');
  const stands = (value: string) => written.includes(value);
  const secrets = [...filledIn]
    // Spring splits a list at its commas, and puts an endpoint between a URL's path and its query.
    .flatMap((value) => (stands(value) ? value : value.split(/\s*[,?]\s*/).filter(isLong)))
    .filter(stands)
    .flatMap((value) => [value, ...partsOf(value, url)])
    .filter((value) => !maskedAnyway.some((it) => [value, `Bearer ${value}`].includes(it)));
  return secrets.length > 0 ? { ...entry, secrets: [...new Set(secrets)] } : entry;
}
