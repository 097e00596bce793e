import type { ServerContext } from '@modelcontextprotocol/server';
import { Observable, Subscription, type Subscriber } from 'rxjs';
import type { ToolContext } from '../../index.js';
import type { Asker, CallerQuestion } from '../../model/ownCalls.js';
import type { Host } from '../host.js';
import { callerOf, canonical } from './caller.js';
import type { Question, Run, Runs, Step } from './run.js';

/** Does what a host has asked for. It is given what takes the questions for `askCaller`. */
export type Work<Result> = (asker: Asker) => Observable<Step<Result>>;

/** A run that lives in this process. */
class LiveRun<Result> implements Run<Result>, Asker {
  readonly #open = new Map<string, { question: Question; asking: Subscriber<unknown> }>();
  #working: Subscription | undefined;
  #watcher: Subscriber<Step<Result>> | undefined;
  /** Tells a watcher how the run has ended. */
  #end: ((watcher: Subscriber<Step<Result>>) => void) | undefined;
  readonly #usedIds = new Set<string>();
  /** The latest `requestState`, and how many questions had been asked by then. */
  #parked = { state: '', asked: 0 };

  readonly steps$ = new Observable<Step<Result>>((watcher) => {
    this.#watcher = watcher;
    if (this.#end) this.#end(watcher);
    else if (this.#working) this.#tellQuestions();
    else this.#start();
  });

  constructor(
    readonly key: string,
    private readonly work: Work<Result>,
    private readonly keep: (state: string, run: Run<Result>) => void,
  ) {}

  get questions(): readonly Question[] {
    return [...this.#open.values()].map(({ question }) => question);
  }

  ask(asked: CallerQuestion): Observable<unknown> {
    return new Observable((asking) => {
      if (this.#working?.closed) return asking.complete();
      const id = this.#newId(asked.type === 'approval' ? undefined : asked.key);
      const question: Question =
        asked.type === 'approval'
          ? { id, type: 'approval', tool: asked.call.tool.name, args: asked.call.args }
          : { ...asked, id };
      this.#open.set(id, { question, asking });
      asking.add(() => this.#open.delete(id) && this.#tellQuestions());
      this.#tellQuestions();
    });
  }

  answer(id: string, value: unknown): Promise<boolean> {
    const { asking } = this.#open.get(id) ?? {};
    this.#open.delete(id);
    asking?.next(value);
    asking?.complete();
    this.#tellQuestions();
    return Promise.resolve(true);
  }

  refuse(id: string, reason: Error): void {
    this.#open.get(id)?.asking.error(reason);
  }

  cancel(): void {
    this.#working?.unsubscribe();
    // A question that names no call then goes to another call.
    for (const { asking } of this.#open.values()) asking.complete();
  }

  park(): string {
    const asked = this.#usedIds.size;
    if (this.#parked.asked !== asked) this.#parked = { state: crypto.randomUUID(), asked };
    this.keep(this.#parked.state, this);
    return this.#parked.state;
  }

  /** The server's own key for a question is kept, unless an answer to an earlier question could be taken for it. */
  #newId(key = 'question'): string {
    let id = key;
    for (let count = this.#usedIds.size; this.#usedIds.has(id); count++) id = `${key}_${count}`;
    this.#usedIds.add(id);
    return id;
  }

  #start(): void {
    const finish = (end: (watcher: Subscriber<Step<Result>>) => void) => {
      this.#end ??= end;
      if (this.#watcher) this.#end(this.#watcher);
      this.cancel();
    };
    this.#working = new Subscription();
    this.#working.add(
      this.work(this).subscribe({
        next: (step) =>
          step.type === 'result' ? finish((it) => it.next(step)) : this.#watcher?.next(step),
        error: (error: unknown) => finish((it) => it.error(error)),
        complete: () => finish((it) => it.error(new Error('The request ended without a result.'))),
      }),
    );
  }

  #tellQuestions(): void {
    if (!this.#end) this.#watcher?.next({ type: 'questions', questions: this.questions });
  }
}

/**
 * The runs of a request to a client or a view.
 *
 * @param target - The tool, prompt or resource, with its arguments.
 */
export function liveRuns<Result>(
  host: Host,
  request: ServerContext,
  context: ToolContext | undefined,
  target: unknown,
  work: Work<Result>,
): Runs<Result> {
  const caller = callerOf(request, context);
  const ticket = () => canonical([caller, request.mcpReq.method, target]);
  const owner = request.http ? undefined : host;
  const keep = (state: string, run: Run<Result>) =>
    host.room.park(state, { run, ticket: ticket(), owner });
  return {
    start: () => new LiveRun(`gateway ${caller}`, work, keep),
    resume: (state) => host.room.take(state, ticket()) as Run<Result> | undefined,
  };
}
