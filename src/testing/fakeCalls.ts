import type { CreateMessageRequestParams, ElicitRequestParams } from '@modelcontextprotocol/client';
import { defaultIfEmpty, forkJoin, ignoreElements, map, Observable, of, ReplaySubject } from 'rxjs';
import { Subscription, switchMap, takeWhile, tap } from 'rxjs';
import { Fault } from '../model/fault.js';
import type { Caller, SessionHost, ToolReply, ToolRequest } from '../model/session.js';
import type { InputRound, TaskHandle } from '../model/stage.js';
import type { CallEvent, CallProgress } from '../model/tool.js';
import type { FakeToolSpec } from './fakeOptions.js';
import { runScript, type FakeCall, type FakeCallEvent } from './toolScript.js';
import type { FakeInputRequired, FakeRound } from './toolScript.js';

type Question = ElicitRequestParams | CreateMessageRequestParams;

/** A task runs at the fake, whether or not a client follows it. */
interface Task {
  /** Its latest event. */
  readonly events: ReplaySubject<CallEvent | FakeInputRequired>;
  readonly running: Subscription;
  readonly goOn: (round?: FakeRound) => void;
}

/** Puts a round's questions to a client's handlers, and emits their answers. */
export function answersTo(host: SessionHost, questions: object, caller: Caller) {
  const { sampling, elicitation } = host.answers;
  const asked = Object.entries(questions as Record<string, Question>).map(([key, params]) => {
    const answer$ =
      'messages' in params
        ? sampling?.(params, { caller, key })
        : elicitation?.(params, { caller, key });
    if (answer$) return [key, answer$ as Observable<Record<string, unknown>>] as const;
    throw new Fault(host.name, 'protocol', `asked "${key}", which no handler answers.`);
  });
  return forkJoin(Object.fromEntries(asked)).pipe(defaultIfEmpty({}));
}

/** The tool calls of one fake server, across its sessions and clients. */
export class FakeCalls {
  readonly received: FakeCall[] = [];
  /** The request whose script is being started, so that a question which it asks can name it. */
  starting: Caller | undefined;
  readonly #tasks: Task[] = [];

  /** Answers one request. `interrupt` fails it when its session is lost. */
  run(
    { run, task }: FakeToolSpec,
    { definition, args, meta, caller, round }: ToolRequest,
    interrupt: (events$: Observable<FakeCallEvent>) => Observable<FakeCallEvent>,
  ): Observable<CallProgress | ToolReply> {
    const call = { tool: definition.name, args, meta };
    if (task) return of(this.#startTask({ run }, call));
    const answered = round && { answers: round.inputResponses, state: round.requestState };
    const played$ = runScript(
      run,
      answered ? { ...call, round: answered as FakeRound } : call,
      this.received,
      interrupt,
    );
    const toRound = ({ questions, state }: FakeInputRequired): InputRound => ({
      type: 'input',
      round: (round?.round ?? 0) + 1,
      inputRequests: questions,
      requestState: state,
    });
    return this.#startedBy(caller, played$).pipe(
      map((event) => (event.type === 'input' ? toRound(event) : event)),
    );
  }

  follow(host: SessionHost, { taskId }: TaskHandle, request: ToolRequest): Observable<CallEvent> {
    const task = this.#tasks[Number(taskId)];
    if (!task) throw new Fault(host.name, 'protocol', 'does not know the task of this call.');
    const { caller, meta } = request;
    return task.events.pipe(
      switchMap((event): Observable<CallEvent> => {
        if (event.type === 'result') return of(event);
        if (event.type === 'progress') return of({ ...event, progressToken: meta.progressToken });
        return answersTo(host, event.questions, caller).pipe(
          tap((answers) => task.goOn({ answers, state: event.state })),
          ignoreElements(),
        );
      }),
      takeWhile(({ type }) => type !== 'result', true),
      caller.expectSilence(),
    );
  }

  cancel({ taskId }: TaskHandle): void {
    this.#tasks[Number(taskId)]?.running.unsubscribe();
  }

  #startTask({ run }: FakeToolSpec, call: Omit<FakeCall, 'cancelled'>): TaskHandle {
    const events = new ReplaySubject<CallEvent | FakeInputRequired>(1);
    const running = new Subscription();
    const goOn = (round?: FakeRound) => {
      // Whoever follows the task next must not be asked what has been answered.
      if (round) events.next({ type: 'progress', progress: 0, progressToken: 0 });
      running.add(
        runScript(run, round ? { ...call, round } : call, this.received).subscribe({
          next: (event) => events.next(event),
          error: (error: unknown) => events.error(error),
        }),
      );
    };
    const taskId = String(this.#tasks.push({ events, running, goOn }) - 1);
    goOn();
    return { type: 'task', taskId };
  }

  #startedBy<T>(caller: Caller, source$: Observable<T>): Observable<T> {
    return new Observable((subscriber) => {
      const before = this.starting;
      this.starting = caller;
      source$.subscribe(subscriber);
      this.starting = before;
    });
  }
}
