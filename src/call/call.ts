import type { Observable } from 'rxjs';
import type { Ran } from '../model/errors.js';
import type { Asker, Journal, OwnCallOptions, Position } from '../model/ownCalls.js';
import type { InContext } from '../model/session.js';
import type { Checkpoint } from '../model/stage.js';
import type { CallEvent, CallInfo, InvokeOptions, McpTool } from '../model/tool.js';
import type { ToolContext, ToolIdentity } from '../model/tool.js';
import { serverBehind, type ServerBehind } from '../model/serverBehind.js';

/**
 * Asks the call's catalog whether the call may go on. It throws if the tool has left or changed.
 *
 * @param isCurrent - False where the server's tool is no longer the one that the policies saw.
 * @returns False if the catalog has yet to catch up with that.
 */
export type Recheck = (isCurrent: boolean) => boolean;

/**
 * One tool call: which tool is meant, whom it is for, and how far it has come.
 *
 * @remarks
 * The steps of a call talk through their stream, but a user's operators stand between its two halves,
 * and see only progress and the result. So the call travels past them, as `options.call`. A call
 * through merged sources or a search makes a second one, whose progress is also its parent's.
 */
export class Call implements CallInfo {
  /** Given when the call has found its tool. */
  callId = 0;
  /** The name of its tool's connection, once the tool is found. */
  connection: string | undefined;
  /** As the latest operator has passed it on. */
  context: ToolContext | undefined;
  readonly toolCallId: string | undefined;
  readonly asker: Asker | undefined;
  readonly journal: Journal | undefined;
  readonly parent: Call | undefined;
  /** The options that its operators get. */
  readonly options: InvokeOptions;

  /** Where it stands with a server or a local tool, once it has reached one. */
  position: Position | undefined;
  /** Whether a server has its tool, rather than an operator. */
  hasServer = true;
  /** Whether it is being kept back: by its catalog, an interceptor or a connection. */
  isHeld = true;
  /** Whether it has become a call of another source. */
  hasChild = false;
  /** Whether it has come through a view or merged sources. Its errors then quote no failure of a whole connection. */
  isThroughView: boolean;
  /** The error with which its present pass through the policies has ended. */
  failure: { readonly error: unknown } | undefined;

  /** The client that counts it among its calls in flight. */
  #admittedBy: object | undefined;
  #waitedMs = 0;
  /** How many of its requests may have run. */
  #sends = 0;
  #hasResumed = false;
  #recheck: Recheck | undefined;
  /** The server of the first tool that an interceptor has kept back, and the sign-in that it was listed for. */
  #judged: { readonly server?: ServerBehind; readonly signInId?: string } | undefined;

  constructor(
    public tool: string,
    readonly args: object | undefined,
    given: OwnCallOptions & InvokeOptions,
    readonly inContext: InContext,
  ) {
    const { meant, ambiguous, onStart, asker, journal, ...options } = given;
    const parent = Call.of(options);
    if (parent) parent.hasChild = true;
    this.parent = parent;
    this.isThroughView = parent?.isThroughView ?? false;
    this.options = options;
    this.context = options.context;
    this.toolCallId = options.toolCallId ?? parent?.toolCallId;
    this.asker = asker ?? parent?.asker;
    this.journal = journal ?? parent?.journal;
    onStart?.(this);
  }

  /** The call in an operator's options. */
  static of({ call }: InvokeOptions): Call | undefined {
    return call instanceof Call ? call : undefined;
  }

  /** What handlers are told of it. */
  get info(): CallInfo {
    const { callId, toolCallId, tool, context } = this;
    return { callId, ...(toolCallId !== undefined && { toolCallId }), tool, context };
  }

  /** Whether a server may have run a request that this process has sent for it. */
  get wasSent(): boolean {
    return this.#sends > 0;
  }

  get ran(): Ran {
    if (this.position?.stage.type === 'answered') return 'yes';
    // A tool that an operator has written by hand does not say when it runs.
    if (!this.hasServer && !this.isHeld && !this.position && !this.hasChild) return 'maybe';
    const hadBegun = (this.journal?.resumeFrom?.stage.type ?? 'unsent') !== 'unsent';
    return this.wasSent || hadBegun ? 'maybe' : 'no';
  }

  /** Notes the tool that the call has found, and how long it has waited for that. */
  found({ name, connection }: McpTool, callId: number, waitedMs: number): void {
    this.callId = callId;
    this.tool = name;
    this.connection = connection.name;
    this.hasServer = serverBehind(connection) !== undefined;
    this.#waitedMs = waitedMs;
  }

  /** The wait for the catalog counts only against the caller's own timeout, and only until the call is sent. */
  spentOf(timeoutMs: number): number {
    return timeoutMs === this.options.timeoutMs && !this.wasSent ? this.#waitedMs : 0;
  }

  /** Notes which client counts the call, and tells whether that one has counted its parent, so that it is no new call there. */
  admitTo(client: object): boolean {
    this.#admittedBy = client;
    let { parent } = this;
    while (parent && parent.#admittedBy !== client) ({ parent } = parent);
    return parent !== undefined;
  }

  /** Begins a pass through the policies. */
  beginPass(recheck: Recheck): void {
    this.#recheck = recheck;
    this.failure = undefined;
    this.hasChild = false;
  }

  /** See {@link Recheck}. Each catalog that the call has come through is asked. */
  recheck(isCurrent: boolean): boolean {
    return (this.#recheck?.(isCurrent) ?? true) && (this.parent?.recheck(true) ?? true);
  }

  /** Passes the call on to a tool. */
  passTo(tool: McpTool, args: object | undefined, options: InvokeOptions): Observable<CallEvent> {
    this.hold(false);
    this.context = options.context;
    return tool.invoke(args, { ...options, call: this });
  }

  /** Notes that an interceptor takes its time over the call. Its verdict holds only for the present account. */
  awaitVerdictOn({ connection }: McpTool): void {
    const server = serverBehind(connection);
    this.#judged ??= { server, signInId: server?.signInId };
  }

  /** The sign-in under which interceptors have judged the call for this server, if any have. */
  judgedUnder(server: ServerBehind): string | undefined {
    const own = this.#judged?.server === server ? this.#judged.signInId : undefined;
    return this.parent?.judgedUnder(server) ?? own;
  }

  hold(isHeld: boolean): void {
    this.isHeld = isHeld;
    this.parent?.hold(isHeld);
  }

  /** Where an earlier run of a durable call has left off with this tool, until this run has gone on from there. */
  resumePoint({ connection, tool }: ToolIdentity): Position<Checkpoint> | undefined {
    if (this.parent) return this.parent.resumePoint({ connection, tool });
    const from = this.#hasResumed ? undefined : this.journal?.resumeFrom;
    return from?.connection === connection && from.tool === tool ? from : undefined;
  }

  /** Counts a request that goes out, or with -1 takes back one that provably did not run. */
  countSend(change: 1 | -1): void {
    this.#sends += change;
    this.isHeld = !this.wasSent;
    this.parent?.countSend(change);
  }

  /** Notes how far the call has come. A durable call saves it. */
  moveTo(position: Position): void {
    this.position = position;
    if (this.parent) return this.parent.moveTo(position);
    const from = this.resumePoint(position);
    if (from && this.wasSent && position.stage.type !== 'sent') this.#hasResumed = true;
    this.journal?.note(position);
  }

  /** Keeps the call out of the JSON of its options, which may serve as a cache key. */
  toJSON(): undefined {
    return undefined;
  }
}
