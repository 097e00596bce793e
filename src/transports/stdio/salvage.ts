import { stripVTControlCharacters } from 'node:util';
import { isRecord } from '../../data/values.js';
import { parseMessages, skipText } from '../framing.js';
import type { LinkHost } from '../link.js';

/** How far into a line a message is looked for, and at how many places. */
const MAX_PREFIX = 4096;
const MAX_TRIES = 4;
/** How long a reply behind other text waits. If that was only a log of it, the real one comes first. */
const DOUBT_MS = 500;
// eslint-disable-next-line no-control-regex -- A window's title, which Node's function leaves in part.
const TITLE = /\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)/g;

/** Whether text shows nothing on a terminal. */
const isInvisible = (text: string) =>
  !/[^\p{C}\s]/u.test(stripVTControlCharacters(text.replace(TITLE, '')));

/** Looks for a message in a line that a shell or a library has printed something into, and warns of the rest. */
export function salvage(line: string, host: LinkHost): void {
  const end = line.lastIndexOf('}') + 1;
  const starts = line.includes('"jsonrpc"') ? line.slice(0, MAX_PREFIX).matchAll(/\{\s*"/g) : [];
  for (const { index } of [...starts].slice(0, MAX_TRIES)) {
    const message = parseMessages(line.slice(index, end));
    if (!isRecord(message) || message.jsonrpc !== '2.0') continue;
    const rest = line.slice(0, index) + line.slice(end, end + MAX_PREFIX);
    const isCertain = isInvisible(rest);
    // A request or a notification behind text is most likely a log of one.
    if (!isCertain && 'method' in message) break;
    if (isCertain) host.message(message);
    else setTimeout(() => host.message(message), DOUBT_MS).unref();
    return host.warn(
      'The server prints other text on the line of a message. That text is skipped.',
    );
  }
  skipText(line, host);
}
