import type { Readable } from 'node:stream';
import { deliver, tooLarge, type LinkHost } from '../link.js';
import { splitLines, type LongLine } from './lines.js';

const MAX_SKIPPED_BYTES = 256 * 2 ** 20;
const MAX_STDERR_LINE_BYTES = 16_384;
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

/** Hands each line of a child's stdout to the host as a message. */
export function readMessages(stdout: Readable, host: LinkHost): void {
  const receive = host.message.bind(host);
  const feed = splitLines(
    host.maxMessageBytes,
    (line) => deliver(line, host, receive),
    (line) => refuse(line, host),
  );
  stdout.setEncoding('utf8').on('data', feed);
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
    if (ended) report(`${head}…`);
  });
  stderr.setEncoding('utf8').on('data', feed);
  return () => {
    feed('\n');
    return tail.trim();
  };
}
