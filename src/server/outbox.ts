import type { Notification, Server, ServerContext } from '@modelcontextprotocol/server';

/** How much progress and how many log messages may wait for one host, in characters. */
const MAX_UNREAD = 8 * 2 ** 20;
/** What a message costs besides its text, so that many small ones are bounded too. */
const OVERHEAD = 400;
/** The SDK's HTTP transports take any amount and do not say what was read, so a host is assumed to read this much. */
const HTTP_READ_PER_MS = 64;

/** Sends a host's notifications in order, and holds a bounded amount for a host that reads slowly. */
export class Outbox {
  #last: Promise<void> | undefined;
  #queued = 0;
  #isHttp = false;
  #onHttp = { size: 0, at: 0 };
  readonly #queuedChanges = new Set<string>();

  constructor(private readonly server: Server) {}

  /** Resolves when all that is queued has left. It is absent if nothing is. */
  get flushed(): Promise<void> | undefined {
    return this.#last;
  }

  /** Notes how a request came, which tells what the transport is like. */
  noteRequest({ http }: ServerContext): void {
    this.#isHttp ||= http?.req !== undefined;
  }

  /** Sends progress or a log message, unless the host has left too much unread. */
  offer(notification: Notification, size: number, request?: ServerContext): void {
    const now = performance.now();
    const onHttp = Math.max(this.#onHttp.size - (now - this.#onHttp.at) * HTTP_READ_PER_MS, 0);
    if (this.#queued + onHttp > MAX_UNREAD) return;
    const cost = size + OVERHEAD;
    if (this.#isHttp) this.#onHttp = { size: onHttp + cost, at: now };
    else this.#queued += cost;
    const queued = this.#isHttp ? 0 : cost;
    this.#enqueue(() => {
      this.#queued -= queued;
      return request?.mcpReq.notify(notification) ?? this.server.notification(notification);
    });
  }

  /** Sends what must not be dropped, such as a change. While it is queued, it stands for later ones of the same key. */
  announce(key: string, send: () => Promise<void>): void {
    if (this.#queuedChanges.has(key)) return;
    this.#queuedChanges.add(key);
    this.#enqueue(() => (this.#queuedChanges.delete(key), send()));
  }

  /** A failure to tell the host does not end a call. */
  #enqueue(send: () => Promise<void>): void {
    const sent: Promise<void> = (this.#last ?? Promise.resolve())
      .then(send)
      .catch(() => undefined)
      .then(() => {
        if (this.#last === sent) this.#last = undefined;
      });
    this.#last = sent;
  }
}
