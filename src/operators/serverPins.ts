import type { Tool } from '@modelcontextprotocol/client';
import { catchError, concatMap, EMPTY, filter, isEmpty, merge, retry, Subject } from 'rxjs';
import { Subscription, take, tap, timer, type MonoTypeOperatorFunction } from 'rxjs';
import { fromAnswer, type Answer, type Cancellation } from '../rx/answer.js';
import { messageOf } from '../model/errors.js';
import { memoize } from '../data/memoize.js';
import { sortKeys } from '../data/sortKeys.js';
import type { McpTool } from '../model/tool.js';
import { excerpt } from '../data/text.js';
import type { PinStore } from './pinStore.js';

/** A tool that differs from its pin, or that has none. */
export interface ToolChange {
  /** The tool as the server lists it now. */
  readonly tool: McpTool;
  /** The pinned definition. It is `undefined` for a tool that is new. */
  readonly before: Tool | undefined;
}

/** What {@link ServerPins} needs of its operator. */
export interface PinScope {
  readonly store: PinStore;
  readonly onChange?: (change: ToolChange, cancellation: Cancellation) => Answer<boolean>;
  readonly warn: (tool: McpTool, message: string) => void;
  /** Called when a tool may have been admitted, or some work has ended. */
  readonly notify: () => void;
}

/** The question about one changed definition. It is kept after a refusal, so that it is asked once. */
interface Review {
  readonly tool: McpTool;
  readonly asking: Subscription;
  stage: 'asking' | 'saving' | 'refused';
}

/** Waits before the storage is tried again. A new list is also a reason to try. */
const RETRY_DELAYS_MS = [1000, 5000, 30_000, 120_000];

/** A definition as text, which is the same for any order of keys. */
export const fingerprint = memoize((definition: Tool) => JSON.stringify(definition, sortKeys));

const same = (a: Tool | undefined, b: Tool | undefined) =>
  a !== undefined && b !== undefined && fingerprint(a) === fingerprint(b);

/** Judges one server's tools by its pins. It admits none until they are loaded. */
export class ServerPins {
  /** Whether the first attempt to load the pins is still going on. */
  loading = true;
  #pins: Map<string, Tool> | undefined;
  #tools: readonly McpTool[];
  readonly #reviews = new Map<string, Review>();
  readonly #lists = new Subject<void>();
  readonly #accepted = new Subject<void>();
  readonly #work = new Subscription();

  constructor(
    first: readonly McpTool[],
    private readonly scope: PinScope,
  ) {
    this.#tools = first;
    // One at a time, since each save reads what the last one wrote.
    this.#work.add(this.#accepted.pipe(concatMap(() => this.#saveAccepted())).subscribe());
    this.#work.add(this.#load(first).subscribe());
  }

  /** Whether more tools may yet be admitted without a new list. */
  get busy(): boolean {
    return this.loading || [...this.#reviews.values()].some(({ stage }) => stage !== 'refused');
  }

  admits({ definition }: McpTool): boolean {
    return same(this.#pins?.get(definition.name), definition);
  }

  /** Takes the server's next list. */
  see(tools: readonly McpTool[]): void {
    this.#tools = tools;
    this.#lists.next();
    this.#review();
  }

  /** Withdraws the open questions, and stops using the storage. */
  close(): void {
    this.#work.unsubscribe();
  }

  #load(first: readonly McpTool[]) {
    const { name } = first[0]!.connection;
    return this.scope.store.open(first.map(({ definition }) => definition)).pipe(
      this.#retrying(`The tools of "${name}" are left out, because their pins cannot be used`),
      tap((pins) => {
        this.#pins = new Map(pins);
        this.#review();
        this.#settle();
      }),
    );
  }

  #settle(): void {
    this.loading = false;
    this.scope.notify();
  }

  #saveAccepted() {
    const accepted = [...this.#reviews.values()].filter(({ stage }) => stage === 'saving');
    const definitions = accepted.map(({ tool }) => tool.definition);
    if (definitions.length === 0) return EMPTY;
    return this.scope.store.save(definitions, this.#pins!).pipe(
      this.#retrying('An accepted tool is left out, because its pin cannot be saved'),
      tap(() => {
        for (const definition of definitions) this.#pins!.set(definition.name, definition);
        this.#review();
        this.scope.notify();
      }),
    );
  }

  #retrying<T>(consequence: string): MonoTypeOperatorFunction<T> {
    let reported: string | undefined;
    return retry({
      delay: (error: unknown, attempt) => {
        const message = `${consequence}: ${excerpt(messageOf(error))}`;
        if (message !== reported) this.scope.warn(this.#tools[0]!, (reported = message));
        this.#settle();
        const delayMs = RETRY_DELAYS_MS[attempt - 1];
        return merge(this.#lists, delayMs ? timer(delayMs) : EMPTY);
      },
    });
  }

  /** Asks about each tool that is not admitted, and withdraws the questions that are out of date. */
  #review(): void {
    if (!this.#pins) return;
    const changed = this.#tools.filter((tool) => !this.admits(tool));
    const definitions = new Map(changed.map(({ definition }) => [definition.name, definition]));
    for (const [name, { tool, asking }] of this.#reviews) {
      if (same(tool.definition, definitions.get(name))) continue;
      this.#reviews.delete(name);
      asking.unsubscribe();
    }
    for (const tool of changed) if (!this.#reviews.has(tool.definition.name)) this.#ask(tool);
    // The answers that came at once are saved together.
    this.#accepted.next();
  }

  #ask(tool: McpTool): void {
    const { onChange, warn, notify } = this.scope;
    const before = this.#pins?.get(tool.definition.name);
    const leftOut = `Tool "${excerpt(tool.name)}" is left out, because`;
    const refused$ = fromAnswer((cancellation) => onChange?.({ tool, before }, cancellation)).pipe(
      filter((answer) => answer === true),
      take(1),
      catchError((error: unknown) => {
        warn(tool, `${leftOut} onChange failed: ${messageOf(error)}`);
        return EMPTY;
      }),
      isEmpty(),
    );
    const review: Review = { tool, asking: new Subscription(), stage: 'asking' };
    let waiting = false;
    this.#reviews.set(tool.definition.name, review);
    this.#work.add(review.asking);
    review.asking.add(
      refused$.subscribe((refused) => {
        review.stage = refused ? 'refused' : 'saving';
        if (waiting && refused) notify();
        else if (waiting) this.#accepted.next();
      }),
    );
    waiting = true;
    if (review.stage === 'saving') return;
    const why = before ? 'it has changed since it was' : "it is new since its server's tools were";
    warn(tool, `${leftOut} ${why} pinned. The onChange of pinTools can accept it.`);
  }
}
