// The extensions for skills (SEP-2640) and events (SEP-3415).

/** The key under which a server declares each extension's list in its capabilities. */
export const EXTENSIONS = {
  skills: 'io.modelcontextprotocol/skills',
  events: 'io.modelcontextprotocol/events',
} as const;

/** Instructions for a model, with the files that they refer to, as a server lists them. */
export interface Skill {
  /** The URI of its `SKILL.md`. Its other files are in the same folder, or below it. */
  readonly uri: string;
  /** The YAML at the top of `SKILL.md`. */
  readonly frontmatter: { readonly name: string; readonly description: string } & Readonly<
    Record<string, unknown>
  >;
  /** All its files, or `'dynamic'` if the server makes them when they are read. */
  readonly resources:
    readonly { readonly uri: string; readonly digest: string; readonly size: number }[] | 'dynamic';
}

/** A kind of event that a server offers. */
export interface EventType {
  readonly name: string;
  readonly description?: string;
  /** Any of `push`, `poll` and `webhook`. Watching needs one of the first two. */
  readonly delivery: readonly string[];
  /** The JSON Schema of a watch's arguments. */
  readonly inputSchema?: Readonly<Record<string, unknown>>;
  /** The JSON Schema of an event's `data`. */
  readonly payloadSchema?: Readonly<Record<string, unknown>>;
}

/**
 * What `watchEvents` emits: an event, or a gap where events may have been missed.
 *
 * @remarks
 * A watch whose `from` is this `cursor` misses nothing that came later. It is `null` if the server
 * cannot replay this type of event.
 */
export type ServerEvent =
  | {
      readonly type: 'event';
      /** The event type's name. */
      readonly name: string;
      readonly eventId: string;
      /** In ISO 8601. */
      readonly timestamp: string;
      readonly data: Readonly<Record<string, unknown>>;
      readonly cursor: string | null;
      readonly _meta?: Readonly<Record<string, unknown>>;
    }
  | { readonly type: 'gap'; readonly cursor: string | null };

/** Settings for `watchEvents`. */
export interface WatchEventsOptions {
  /** The `cursor` of the last value that was dealt with. Left out, the watch begins now. */
  readonly from?: string | null;
}

/** A request for events: for a stream of them, or for one poll. */
export interface EventRequest {
  readonly delivery: 'push' | 'poll';
  readonly type: EventType;
  readonly args: object;
  readonly cursor: string | null;
}

/** A poll's result, or one message of a stream. */
export interface EventBatch {
  readonly events: readonly (ServerEvent & { readonly type: 'event' })[];
  /** Where to go on after these events. */
  readonly cursor: string | null;
  /** Whether events before these were lost. */
  readonly truncated?: boolean;
  readonly hasMore?: boolean;
  readonly nextPollMs?: number;
}
