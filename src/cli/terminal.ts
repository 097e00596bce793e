import { createInterface, type Interface } from 'node:readline';
import type { Readable, Writable } from 'node:stream';
import { createLogUpdate } from 'log-update';
import { firstValueFrom, from, fromEvent, map, race } from 'rxjs';
import { printable, toJson } from './text.js';

const MAX_UNREAD_LOG = 2 ** 20;

type Output = Writable & { readonly isTTY?: boolean; readonly columns?: number };

/** What a run uses of its process. */
export interface Io {
  readonly stdin: Readable & { readonly isTTY?: boolean };
  readonly stdout: Output;
  readonly stderr: Output;
  readonly env: Readonly<Record<string, string | undefined>>;
  /** Aborted with a signal's name when the run is to stop. */
  readonly signal: AbortSignal;
  /** Lets the process end soon after the run, even if its output has not been read. */
  readonly abandonOutput?: () => void;
}

/** The one way out of the program, so that nothing is printed unchecked. */
export class Terminal {
  readonly #io: Io;
  #live?: { readonly update: ReturnType<typeof createLogUpdate>; text: string };
  #input?: { readonly reader: Interface; readonly lines: AsyncIterator<string, undefined> };
  #nextLine?: Promise<IteratorResult<string, undefined>>;
  #isAsking = false;
  #dropped = 0;

  constructor(io: Io) {
    this.#io = io;
  }

  /** The width of a stream on which lines can be redrawn, and otherwise `undefined`. */
  width(stream: 'stdout' | 'stderr'): number | undefined {
    const { isTTY, columns } = this.#io[stream];
    return isTTY && this.#io.env.TERM !== 'dumb' ? columns || 80 : undefined;
  }

  /** Prints data. */
  print(text: string): void {
    if (text !== '') this.#write(this.#io.stdout, text);
  }

  /** Prints data as JSON. */
  json(value: unknown): void {
    this.print(toJson(value, 2));
  }

  /** Prints what is not data. */
  note(text: string): void {
    this.#write(this.#io.stderr, text);
  }

  /** Prints what a server may send without end. While the reader of stderr is far behind, it is only counted. */
  log(text: string): void {
    if (this.#io.stderr.writableLength > MAX_UNREAD_LOG) return void this.#dropped++;
    if (this.#dropped > 0)
      this.note(`warning: ${this.#dropped} lines were dropped, because stderr was not read.`);
    this.#dropped = 0;
    this.note(text);
  }

  /** Prints bytes as they are, unless stdout is a terminal. Gives whether it did. */
  printBytes(bytes: Uint8Array): boolean {
    const { stdout } = this.#io;
    if (!stdout.isTTY) stdout.write(bytes);
    return !stdout.isTTY;
  }

  /** Shows text in place of the last that was shown, below everything else. */
  show(stream: 'stdout' | 'stderr', text: string): void {
    const safe = printable(text);
    if (this.#isAsking || safe === this.#live?.text) return;
    this.#live ??= { update: createLogUpdate(this.#io[stream], { showCursor: true }), text };
    this.#live.text = safe;
    // Drawing only the difference loses the cursor's place when the number of lines changes.
    this.#live.update.clear();
    this.#live.update(safe);
  }

  /** Removes what `show` drew. */
  hide(): void {
    this.#live?.update.clear();
    this.#live = undefined;
  }

  /** Reads a line. There is none once the input has ended or `signal` has aborted. */
  async ask(prompt: string, signal: AbortSignal): Promise<string | undefined> {
    if (signal.aborted) return undefined;
    const { stdin, stderr } = this.#io;
    this.hide();
    stderr.write(printable(prompt));
    if (!this.#input && stdin.readable) {
      // The terminal itself edits the line, so Ctrl-C stays a signal.
      const reader = createInterface({ input: stdin, terminal: false });
      this.#input = { reader, lines: reader[Symbol.asyncIterator]() };
    }
    // A read that a withdrawn question left open serves the next one.
    this.#nextLine ??=
      this.#input?.lines.next() ?? Promise.resolve({ done: true, value: undefined });
    this.#isAsking = true;
    const aborted$ = fromEvent(signal, 'abort').pipe(map(() => undefined));
    const next = await firstValueFrom(race(from(this.#nextLine), aborted$));
    this.#isAsking = false;
    if (next) this.#nextLine = undefined;
    if (!stdin.isTTY || next?.value === undefined) stderr.write('\n');
    return next?.value;
  }

  /** Leaves what is shown on the screen, and lets go of the input. */
  close(): void {
    this.#live = undefined;
    this.#input?.reader.close();
  }

  #write(stream: Output, text: string): void {
    const safe = printable(text);
    this.#live?.update.clear();
    stream.write(safe.endsWith('\n') ? safe : `${safe}\n`);
    this.#live?.update(this.#live.text);
  }
}
