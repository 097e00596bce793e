import { auditTime, catchError, concatMap, defer, EMPTY, filter, finalize, identity } from 'rxjs';
import { ignoreElements, map, of, Subject, Subscription, take, takeUntil, tap, timer } from 'rxjs';
import type { Observable } from 'rxjs';
import type { CallProgress, McpTool, Ran, ToolContext } from '../index.js';
import { McpClientError } from '../model/errors.js';
import type { Asker, CallerQuestion, Journal } from '../model/ownCalls.js';
import type { OwnCallOptions, Position } from '../model/ownCalls.js';
import { isCheckpoint, type Checkpoint } from '../model/stage.js';
import { identityOf, type ToolIdentity } from '../model/tool.js';
import type { Edit, Loaded } from './callStore.js';
import { cancelledAt, isPassing, withError, withResult } from './endings.js';
import type { Home } from './home.js';
import { digestOf, withQuestion } from './questions.js';
import { HEARTBEAT_MS, RunnerWrites } from './runnerWrites.js';
import { ended, type Ending, type StoredCall } from './storedCall.js';
import { serverBehind } from '../model/serverBehind.js';
import { isolated } from '../rx/changeQueue.js';
import { every } from '../rx/time.js';

/** How often progress is written to a storage that other processes read. */
const PROGRESS_MS = 250;
/** When a runner begins to look for what other processes write. Most calls have ended by then. */
export const WATCH_AFTER_MS = 250;

/** What a runner tells whoever has started it. Everything else they read in the storage. */
export interface Starter {
  /** The call cannot go on here now. It stays as it is, for the next who joins it. */
  stalled(error: unknown): void;
  /** The call has ended, but that has yet to be saved. */
  unsaved(call: StoredCall): void;
}

/** One process's work on one durable call: an ordinary call, whose progress and questions go to the storage. */
export class Runner implements Journal, Asker {
  readonly key: string;
  readonly keepMs: number;
  readonly resumeFrom: Position<Checkpoint> | undefined;
  isCancelled: boolean;
  isPaused = false;
  readonly #writes: RunnerWrites;
  readonly #work = new Subscription();
  readonly #stopped = new Subject<void>();
  /** The answers that earlier runs were given, by the digests of their questions. */
  readonly #answers: Map<string, StoredCall['questions'][number]>;
  /** The questions for which the call is about to pause. */
  readonly #unanswered = new Map<string, CallerQuestion>();
  #position: Position | undefined;
  #meant: ToolIdentity | undefined;
  /** Whether the tool may run without this runner's knowledge. */
  #isUnobserved = false;

  /** @param from - The call, which names this runner. */
  constructor(
    private readonly home: Home,
    private readonly from: Loaded & { readonly call: StoredCall },
    private readonly id: string,
    private readonly starter: Starter,
  ) {
    const { position, meant, questions, isCancelling = false } = from.call;
    this.key = home.store.key;
    this.keepMs = from.call.keepMs;
    this.resumeFrom = this.#position = position as Position<Checkpoint> | undefined;
    this.isCancelled = isCancelling;
    this.#meant = meant;
    this.#answers = new Map(questions.map((question) => [question.digest, question]));
    this.#writes = new RunnerWrites(home, from, id);
  }

  /** Makes the call. It goes on by itself, whether or not anybody watches. */
  start(context: ToolContext | undefined): void {
    const { store, source } = this.home;
    const { tool, args, options, meant } = this.from.call;
    const progress = new Subject<CallProgress>();
    const own: OwnCallOptions = { ...options, context, meant, asker: this, journal: this };
    const saveProgress = ({ type, progressToken, ...latest }: CallProgress) =>
      this.#save((call) => ({ ...call, progress: latest }));
    const { isLocal } = store.cells;
    this.#work.add(
      progress.pipe(isLocal ? identity : auditTime(PROGRESS_MS)).subscribe(saveProgress),
    );
    this.#work.add(store.watch(this.from, WATCH_AFTER_MS).subscribe(({ call }) => this.#see(call)));
    if (!isLocal) this.#work.add(every(HEARTBEAT_MS).subscribe(() => this.#writes.showLife()));
    if (this.#work.closed) return;
    source
      .streamTool(tool, args, own)
      .pipe(takeUntil(this.#stopped))
      .subscribe({
        next: (event) =>
          event.type === 'progress' ? progress.next(event) : this.#end(withResult(event.result)),
        error: (error: unknown) => this.#fail(error),
        complete: () =>
          this.#fail(new McpClientError('protocol', 'The call ended without a result.')),
      });
  }

  found(tool: McpTool): Observable<never> | undefined {
    this.#meant = identityOf(tool);
    // Servers' tools and local ones claim their own runs. Any other could run at any moment from now on.
    this.#isUnobserved = !serverBehind(tool.connection) && tool.connection.name !== 'local';
    if (!this.#isUnobserved) return undefined;
    return this.claim({ ...this.#meant, stage: { type: 'sent' } }).pipe(ignoreElements());
  }

  claim(position: Position): Observable<unknown> {
    return this.#writes
      .tryOnce((call) => {
        if (call.isCancelling) return call;
        // The answers of a round are in its request now. Approvals hold for the whole call.
        const questions = call.questions.filter(({ type }) => type === 'approval');
        return { ...call, meant: this.#meant, position, questions };
      })
      .pipe(
        tap((call) => {
          this.isCancelled ||= call.isCancelling === true;
          if (this.isCancelled) throw new McpClientError('aborted', 'The call was cancelled.');
        }),
      );
  }

  note(position: Position): void {
    const { stage } = (this.#position = position);
    // A round's answers are in its request now, and hold for no later question.
    if (stage.type === 'sent')
      for (const [digest, { type }] of this.#answers)
        if (type !== 'approval') this.#answers.delete(digest);
    if (isCheckpoint(stage)) this.#save((call) => ({ ...call, position }));
  }

  saved(): Promise<unknown> {
    return this.#writes.settled();
  }

  ask(question: CallerQuestion): Observable<unknown> {
    return defer(() => {
      if (this.#work.closed) return EMPTY;
      // It passes the policies only to cancel its task, and can claim no request.
      if (this.isCancelled) return question.type === 'approval' ? of(true) : EMPTY;
      const digest = digestOf(question);
      const isServers = question.type !== 'approval';
      // A legacy server's question has no key: its request is open, and only this process can answer.
      const canPause = isServers ? question.key !== undefined : this.#isAtCheckpoint();
      const answer = canPause || !isServers ? this.#answers.get(digest)?.answer : undefined;
      if (answer !== undefined) return of(answer);
      return canPause ? this.#pauseFor(question, digest) : this.#awaitAnswer(question, digest);
    });
  }

  #isAtCheckpoint(): boolean {
    return !this.#position || isCheckpoint(this.#position.stage);
  }

  /** The call leaves this process a moment later, with all the questions that have come by then. */
  #pauseFor(question: CallerQuestion, digest: string): Observable<never> {
    this.#unanswered.set(digest, question);
    const pause = () =>
      this.#leave((call) =>
        [...this.#unanswered].reduce((next, [key, each]) => withQuestion(next, each, key), call),
      );
    return timer(0).pipe(
      tap({ next: pause, unsubscribe: () => this.#work.closed || this.#unanswered.delete(digest) }),
      ignoreElements(),
    );
  }

  /** Keeps the call here until the answer is in the storage. */
  #awaitAnswer(question: CallerQuestion, digest: string): Observable<unknown> {
    let id: string | undefined;
    const withdraw = () =>
      this.#save((call) => ({
        ...call,
        questions: call.questions.filter((each) => each.id !== id),
      }));
    const ask: Edit = (call) => {
      // A write that seemed to fail may have been made.
      if (call.questions.some((each) => each.id === id && each.digest === digest)) return call;
      const next = withQuestion({ ...call, meant: this.#meant }, question, digest);
      id = String(next.asked);
      return next;
    };
    return this.#writes.save(ask).pipe(
      concatMap((loaded) => this.home.store.watch(loaded)),
      // Nobody can answer for a runner that was taken for dead.
      tap(({ call }) => call?.runner?.id === this.id || this.#leave(identity)),
      map(({ call }) => call?.questions.find((each) => each.id === id)?.answer),
      filter((answer) => answer !== undefined),
      take(1),
      catchError(() => EMPTY),
      takeUntil(this.#stopped),
      finalize(withdraw),
    );
  }

  /** Takes in what another process may have written. */
  #see(call: StoredCall | undefined): void {
    if (call?.runner?.id !== this.id) {
      // It was taken for dead. A request that is with its server may yet bring the result.
      const isAwaited = call?.ending && 'lostRunner' in call.ending && !this.#isAtCheckpoint();
      if (!isAwaited) this.#leave(identity);
    } else if (call.isCancelling && !this.isCancelled) {
      this.isCancelled = true;
      this.#end(cancelledAt(this.#position));
    }
  }

  #fail(error: unknown): void {
    if (this.#work.closed) return;
    const progress = { position: this.#position, meant: this.#meant, asked: this.from.call.asked };
    const mayHaveRun = this.#isUnobserved && (Object(error) as { ran?: Ran }).ran !== 'no';
    if (this.#isAtCheckpoint() && !mayHaveRun && isPassing(error, progress, this.home)) {
      this.starter.stalled(error);
      this.#leave(identity);
    } else this.#end(this.isCancelled ? cancelledAt(this.#position) : withError(error));
  }

  #end(ending: Ending): void {
    const end: Edit = (call) => ended({ ...call, meant: this.#meant }, ending);
    this.#stop(() => this.#writes.finish(end, (call) => this.starter.unsaved(call)));
  }

  /** Gives the call up unfinished, for whoever joins it next. */
  #leave(edit: Edit): void {
    if (this.#work.closed) return;
    this.isPaused = true;
    const release: Edit = ({ runner, ...call }) => {
      // A claim has dropped the answers of its round, even if its request was then never sent.
      const unsent = [...this.#answers.values()].filter(
        ({ id }) => !call.questions.some((each) => each.id === id),
      );
      const questions = [...call.questions, ...unsent].filter(({ answer }) => answer !== undefined);
      return edit({ ...call, questions, meant: this.#meant, position: this.#position });
    };
    this.#stop(() => this.#writes.finish(release));
  }

  #stop(save: () => void): void {
    if (this.#work.closed) return;
    this.#work.unsubscribe();
    // It runs the teardowns of the user's operators.
    isolated(() => this.#stopped.next());
    save();
  }

  #save(edit: Edit): void {
    if (!this.#work.closed) this.#writes.save((call) => edit({ ...call, meant: this.#meant }));
  }
}
