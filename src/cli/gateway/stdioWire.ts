import { StringDecoder } from 'node:string_decoder';
import type { JSONRPCMessage, Transport } from '@modelcontextprotocol/server';
import { isRecord } from '../../data/values.js';
import { splitLines } from '../../transports/stdio/lines.js';
import type { Io } from '../terminal.js';
import { MAX_MESSAGE_BYTES, readJson, unmark } from './wireJson.js';

/** The error for a line that is no message. It does not quote the line, which may hold a secret. */
export const NO_MESSAGE = 'a line on stdin is no MCP message.';

/** The gateway's end of stdio. Unlike the SDK's, it keeps the digits of large integers, and outlives a line that is too long. */
export class StdioWire implements Transport {
  onclose?: () => void;
  onerror?: (error: Error) => void;
  onmessage?: (message: JSONRPCMessage) => void;
  #isClosed = false;
  readonly #read: (chunk: Buffer) => void;
  readonly #end = () => void this.close();

  /** @param receive - Gets each message, and hands it to `onmessage` in its own time. */
  constructor(
    private readonly io: Io,
    private readonly receive: (message: JSONRPCMessage) => void,
    private readonly onEnd: () => void,
  ) {
    const decoder = new StringDecoder();
    const split = splitLines(
      MAX_MESSAGE_BYTES,
      (line) => this.#take(line),
      ({ head, tail, ended }) => ended && this.#refuse(head, tail),
    );
    this.#read = (chunk) => split(decoder.write(chunk));
  }

  start(): Promise<void> {
    const { stdin } = this.io;
    stdin.on('data', this.#read).on('end', this.#end).on('close', this.#end).on('error', this.#end);
    if (!stdin.readable) setImmediate(this.#end);
    return Promise.resolve();
  }

  /** Resolves when the host can take more. */
  send(message: JSONRPCMessage): Promise<void> {
    const { stdout } = this.io;
    // The replies of one turn leave in one write.
    if (!stdout.writableCorked) {
      stdout.cork();
      process.nextTick(() => stdout.uncork());
    }
    return new Promise((resolve) => {
      const done = () => resolve();
      if (this.#isClosed || stdout.write(`${unmark(JSON.stringify(message))}\n`, done)) done();
    });
  }

  close(): Promise<void> {
    if (!this.#isClosed) {
      this.#isClosed = true;
      this.io.stdin.off('data', this.#read).pause();
      this.onclose?.();
      this.onEnd();
    }
    return Promise.resolve();
  }

  #take(line: string): void {
    const text = line.trim();
    if (text === '') return;
    const message = readJson(text);
    if (isRecord(message) && message.jsonrpc === '2.0') this.receive(message as JSONRPCMessage);
    else this.onerror?.(new Error(NO_MESSAGE));
  }

  /** Answers a request that is too long, if its id stands where clients write it: at the start or the end. */
  #refuse(head: string, tail: string): void {
    const message = `A message from the host is over ${MAX_MESSAGE_BYTES / 2 ** 20} MiB.`;
    this.onerror?.(new Error(message));
    const found =
      /^\s*{[^{]*?"id":\s*(\d+|"[\w-]*")/.exec(head) ??
      /"id":\s*(\d+|"[\w-]*")[^{}]*}\s*$/.exec(tail);
    const id = readJson(found?.[1] ?? '') as string | number | undefined;
    if (id !== undefined) void this.send({ jsonrpc: '2.0', id, error: { code: -32600, message } });
  }
}
