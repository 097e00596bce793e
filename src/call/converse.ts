import { catchError, concatMap, identity, map, of, tap, throwError, type Observable } from 'rxjs';
import type { Lease } from '../connection/lease.js';
import type { Setup } from '../connection/setup.js';
import { hasCode, McpClientError } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import type { Position } from '../model/ownCalls.js';
import type { ResultEvent, ToolReply, ToolRequest } from '../model/session.js';
import {
  MAX_ROUNDS,
  UNSENT,
  type Checkpoint,
  type Stage,
  type TaskHandle,
} from '../model/stage.js';
import { isRepeatable, type CallProgress } from '../model/tool.js';
import { switchAt } from '../rx/switchAt.js';
import type { Bookmark, Outgoing } from './prepare.js';
import { NotRun } from './resendIfNotRun.js';
import { isCleared } from './stillListed.js';

/** How often a call starts over because its server has refused its own state. */
const MAX_RESTARTS = 3;
const SENT: Stage = { type: 'sent' };
const ANSWERED: Stage = { type: 'answered' };

/** A result, with what the later steps need to know of the session that gave it. */
export interface Answered extends ResultEvent {
  readonly lease: Lease;
  /** How many changes of the tools that session had announced when the call went out. */
  readonly announced: number;
}

/** What a call emits between its session and its last step. */
export type SessionEvent = CallProgress | Answered;

/** A server's reply, or `unsent` for a call that starts over because its state has expired. */
type Next = ToolReply | Checkpoint;

const isNext = (event: CallProgress | Next): event is Next => event.type !== 'progress';

/** One call in one session: its first request, its rounds of input, and its task. */
class Conversation {
  readonly #announced: number;
  readonly #setup: Setup;
  /** Whether the server has taken part, so that the call may finish whatever becomes of its tool. */
  #isUnderWay: boolean;
  #restarts = 0;

  constructor(
    private readonly outgoing: Outgoing,
    private readonly lease: Lease,
    private readonly start: Bookmark,
    private readonly refusals: readonly string[],
  ) {
    this.#announced = lease.freshness.announced;
    this.#setup = outgoing.connection.setup;
    this.#isUnderWay = start.setup !== undefined;
  }

  goOn(stage: Checkpoint): Observable<SessionEvent> {
    if (stage.type === 'task') return this.#followTask(stage);
    if (stage.type === 'unsent' || stage.inputResponses) return this.#request(stage);
    const { connection, request } = this.outgoing;
    if (stage.round > MAX_ROUNDS) {
      const text = `wants more input for ${request.what} after ${MAX_ROUNDS} rounds.`;
      throw new Fault(connection.name, 'protocol', text);
    }
    return this.lease.session.answer(stage, request).pipe(concatMap((round) => this.goOn(round)));
  }

  #at(stage: Stage): Position {
    const { connection, definition } = this.outgoing;
    const { signInId } = this.lease.session;
    return { connection: connection.name, tool: definition.name, signInId, stage };
  }

  #toolRequest(from: Checkpoint, confirm: () => void): ToolRequest {
    const { call, definition, args, meta, request: caller } = this.outgoing;
    const round = from.type === 'input' ? from : undefined;
    const hasVisited = this.refusals.includes('visit');
    const taskTtlMs = call.journal?.keepMs;
    return { definition, args, meta, caller, round, confirm, hasVisited, taskTtlMs };
  }

  /** Sends one request. For a durable call, that is claimed in the storage first. */
  #request(from: Checkpoint): Observable<SessionEvent> {
    const { call, connection } = this.outgoing;
    const { failures } = connection.snapshot;
    let isSent = false;
    const setSent = (value: boolean) => {
      if (value !== isSent) call.countSend(value ? 1 : -1);
      isSent = value;
    };
    const takeBack = () => {
      setSent(false);
      call.moveTo(this.#at(from));
    };
    const confirmAfterWait = () => {
      if (this.#isUnderWay) return;
      // Nothing has been written, so a changed tool may still start the call over.
      setSent(false);
      this.#confirm();
      setSent(true);
    };
    const sendNow = () => {
      setSent(true);
      call.moveTo(this.#at(SENT));
      return this.lease.session.call(this.#toolRequest(from, confirmAfterWait));
    };
    const replies$ = call.journal
      ? call.journal.claim(this.#at(SENT)).pipe(
          tap(() => this.#isUnderWay || this.#confirm()),
          concatMap(sendNow),
        )
      : sendNow();
    return replies$.pipe(
      catchError((error: unknown) => {
        const { notRun, unsent, answered, staleState, signInEnded } = Fault.traitsOf(error);
        if (notRun) {
          const isUntried = signInEnded && from.type === 'unsent' && this.#restarts === 0;
          const bookmark = isUntried ? this.start : this.#bookmark(from);
          const refused = { lease: this.lease, failures, from: bookmark };
          throw new NotRun(error as Fault, { ...refused, onProof: takeBack });
        }
        if (staleState && isRepeatable(this.outgoing) && ++this.#restarts <= MAX_RESTARTS)
          return of(UNSENT);
        if (unsent) setSent(false);
        if (answered) call.moveTo(this.#at(ANSWERED));
        else if (!isSent || hasCode(error, 'unauthorized') || hasCode(error, 'invalid-arguments'))
          takeBack();
        throw error;
      }),
      switchAt(isNext, (reply) => this.#take(reply)),
    );
  }

  #take(reply: Next): Observable<SessionEvent> {
    const { call, request } = this.outgoing;
    if (reply.type === 'result') return of(this.#answered(reply));
    this.#isUnderWay = true;
    request.deadline.restart();
    call.moveTo(this.#at(reply));
    return this.goOn(reply);
  }

  #answered({ result }: ResultEvent): Answered {
    this.outgoing.call.moveTo(this.#at(ANSWERED));
    return { type: 'result', result, lease: this.lease, announced: this.#announced };
  }

  /** A durable call's task outlives its process and its session, and has no `maxCallMs`. Any other is cancelled with its call. */
  #followTask(task: TaskHandle): Observable<SessionEvent> {
    const { call, connection, request } = this.outgoing;
    const { journal } = call;
    const { lease } = this;
    const cancel = () => lease.session.cancelTask(task, request);
    if (journal?.isCancelled) {
      cancel();
      return throwError(() => new McpClientError('aborted', 'The call was cancelled.'));
    }
    if (!call.wasSent) {
      call.countSend(1);
      call.moveTo(this.#at(task));
    }
    let isOver = false;
    return lease.session
      .followTask(
        task,
        this.#toolRequest(task, () => undefined),
      )
      .pipe(
        map((event) => {
          isOver = event.type === 'result';
          return event.type === 'result' ? this.#answered(event) : event;
        }),
        journal ? request.pausing('cap') : identity,
        catchError((error: unknown) => {
          const { taskEnded = false, answered } = Fault.traitsOf(error);
          isOver = taskEnded || answered === true;
          if (isOver) call.moveTo(this.#at(answered ? ANSWERED : SENT));
          if (!journal || isOver || !hasCode(error, 'interrupted')) throw error;
          const lost = new Fault(connection.name, 'connect', 'lost its session.', { cause: error });
          throw new NotRun(lost, { lease, failures: 0, from: this.#bookmark(task) });
        }),
        tap({ finalize: () => !isOver && (journal?.isCancelled ?? true) && cancel() }),
      );
  }

  #bookmark(stage: Checkpoint): Bookmark {
    const { signInId } = this.lease.session;
    const isUnderWay = this.#isUnderWay && stage.type !== 'unsent';
    return { stage, signInId, ...(isUnderWay && { setup: this.#setup }) };
  }

  /** Throws unless the call may still be sent in this session. */
  #confirm(): void {
    const { connection } = this.outgoing;
    const { lease, state } = connection.snapshot;
    // A session that has been replaced no longer says what is listed, so the call waits for the next.
    const isOutdated = lease !== this.lease && state !== 'closed';
    if (isOutdated || !isCleared(this.outgoing))
      throw new Fault(connection.name, 'connect', 'changed while a call waited.', { notRun: true });
  }
}

/** Takes a call from a bookmark to its result, in one session. */
export function converse(
  outgoing: Outgoing,
  lease: Lease,
  bookmark: Bookmark,
  refusals: readonly string[],
): Observable<SessionEvent> {
  lease.noteCallUnder(outgoing.call.asker?.key);
  return new Conversation(outgoing, lease, bookmark, refusals).goOn(bookmark.stage);
}
