import type { Readable } from 'node:stream';
import { excerpt } from '../../data/text.js';
import { deliver, tooLarge } from '../framing.js';
import type { LinkHost } from '../link.js';
import { mustYield } from '../node/mustYield.js';
import { splitLines, type LongLine } from './lines.js';
import { salvage } from './salvage.js';

const MAX_SKIPPED_BYTES = 256 * 2 ** 20;
const MAX_STDERR_LINE_BYTES = 16_384;
const LONG_STDERR_LINE_SHOWN = 1000;
const STDERR_TAIL = 2000;

const VERSION = String.raw`(?:\s*"jsonrpc"\s*:\s*"2\.0"\s*,?)?`;
const ID = String.raw`\s*"id"\s*:\s*(\d+)\s*,?`;
const OUTCOME = String.raw`\s*"(?:result|error)"`;
const ID_FIRST = new RegExp(String.raw`^\s*\{${VERSION}${ID}${VERSION}${OUTCOME}`);
const OUTCOME_FIRST = new RegExp(String.raw`^\s*\{${VERSION}${OUTCOME}`);
const ID_LAST = new RegExp(String.raw`${ID}${VERSION}\s*\}\s*$`);

/**
 * A reply that is too long cannot be parsed, but its id stands at one of its ends. With it, only
 * that request fails, and the process and its other calls live on.
 */
function refuse({ head, tail, bytes, ended }: LongLine, host: LinkHost): void {
  const isReply = OUTCOME_FIRST.test(head);
  const id = ID_FIRST.exec(head)?.[1] ?? (isReply && ended ? ID_LAST.exec(tail)?.[1] : undefined);
  if (id !== undefined) host.failed(Number(id), tooLarge(host));
  else if (ended && isReply) host.broken(tooLarge(host));
  else if (ended) host.warn(`Skipped a line of ${bytes} bytes, which is over maxMessageBytes.`);
  if (bytes > host.maxMessageBytes + MAX_SKIPPED_BYTES) host.broken(tooLarge(host));
}

/** Reads a pipe as text, and lets other work in when a flood makes that slow. */
function readFairly(pipe: Readable, feed: (text: string) => void): void {
  pipe.setEncoding('utf8').on('data', (text: string) => {
    const began = performance.now();
    feed(text);
    if (!mustYield(began)) return;
    pipe.pause();
    setImmediate(() => pipe.resume());
  });
}

/** Hands each line of a child's stdout to the host as a message. */
export function readMessages(stdout: Readable, host: LinkHost): void {
  const receive = host.message.bind(host);
  const feed = splitLines(
    host.maxMessageBytes,
    (line) => deliver(line, host, receive) || salvage(line, host),
    (line) => refuse(line, host),
  );
  readFairly(stdout, feed);
}

/** Drains a child's stderr into events. The function returned gives its tail, and is for when the child has ended. */
export function drainStderr(stderr: Readable, host: LinkHost): () => string {
  let tail = '';
  const report = (raw: string) => {
    const line = host.secrets.redact(raw.trimEnd());
    if (line === '') return;
    tail = `${tail}\n${line}`.slice(-STDERR_TAIL);
    host.stderr(line);
  };
  const feed = splitLines(MAX_STDERR_LINE_BYTES, report, ({ head, ended }) => {
    // Masked before it is cut, or the start of a secret would be left.
    if (ended) report(excerpt(host.secrets.redact(head), LONG_STDERR_LINE_SHOWN));
  });
  readFairly(stderr, feed);
  return () => {
    feed('\n');
    return tail.trim();
  };
}
