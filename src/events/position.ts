import type { EventBatch, ServerEvent } from '../model/extensions.js';

/** How many of the latest events are remembered, so that their repeats can be dropped. */
const REMEMBERED = 10_000;

/** How far one watch has come: where to go on, which events it has had, and whether it has missed any. */
export class Position {
  readonly #seen = new Set<string>();
  #hasBegun = false;
  #hasMissed = false;
  /** Whether the server is still paging through a loss that it has reported. */
  #isSkipping = false;

  constructor(public cursor: string | null) {}

  /** Notes that delivery begins anew. Without a cursor, what happened since it broke off is lost. */
  noteBreak(): void {
    this.#hasMissed ||= this.#hasBegun && this.cursor === null;
  }

  /** Gives up a cursor that the server no longer takes. */
  startOver(): void {
    this.cursor = null;
    this.#hasMissed = true;
  }

  /** Whether a batch gets anywhere. A server that always has more of the same must not be polled in a tight loop. */
  isAdvancedBy({ cursor, events }: EventBatch): boolean {
    if (cursor !== null) return cursor !== this.cursor;
    return events.some(({ eventId }) => !this.#seen.has(eventId));
  }

  /** Moves past a batch, and gives what is new in it, after a gap if there was one. */
  take({ events, cursor, truncated = false, hasMore = false }: EventBatch): ServerEvent[] {
    const before = this.cursor;
    const cannotReplay = !this.#hasBegun && before !== null && cursor === null;
    const isGap = this.#hasMissed || cannotReplay || (truncated && !this.#isSkipping);
    this.cursor = cursor;
    this.#hasBegun = true;
    this.#hasMissed = false;
    this.#isSkipping = truncated && hasMore;

    const fresh = events.filter(({ eventId }) => this.#remember(eventId));
    // A watch from the gap's cursor must still get the events that follow it.
    return isGap ? [{ type: 'gap', cursor: fresh.length > 0 ? before : cursor }, ...fresh] : fresh;
  }

  /** Whether the id is new. */
  #remember(id: string): boolean {
    if (this.#seen.has(id)) return false;
    const [oldest = id] = this.#seen.add(id);
    if (this.#seen.size > REMEMBERED) this.#seen.delete(oldest);
    return true;
  }
}
