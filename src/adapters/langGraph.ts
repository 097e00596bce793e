import { firstValueFrom, first, type Observable } from 'rxjs';
import { bigIntsAsText } from '../data/json.js';
import { memoize } from '../data/memoize.js';
import type { DurableInsides } from '../durable/insides.js';
import type { DurableAnswer, DurableCall } from '../durable/types.js';
import { hasCode } from '../model/errors.js';

/** What LangGraph keeps in a run's config for one execution of a node. */
export function nodeOf(config: { configurable?: Record<string, unknown> } | undefined) {
  const { __pregel_scratchpad: node, __pregel_checkpointer: saver } = config?.configurable ?? {};
  // Without a checkpointer a run cannot pause.
  return saver ? (node as object | undefined) : undefined;
}

/** The error with which LangGraph pauses or redirects a run, if this is one or was caused by one. */
export function graphSignalIn(error: unknown): unknown {
  const { is_bubble_up: isSignal, cause } = Object(error) as {
    is_bubble_up?: true;
    cause?: unknown;
  };
  if (isSignal) return error;
  return (Object(cause) as { is_bubble_up?: true }).is_bubble_up ? cause : undefined;
}

const lastTurnOf = memoize<object, { turn: Promise<unknown> }>(() => ({ turn: Promise.resolve() }));

/** One call's place among those of a node. */
export interface Turn {
  /** Resolves when the calls before it have ended, and rejects if one of them has paused the run. */
  readonly reached: Promise<unknown>;
}

/**
 * Runs one of a node's calls. LangGraph gives a replayed node its answers by position, so calls that
 * run side by side must pause in one fixed order, or one would get the answer that was meant for another.
 */
export function inTurn<T>(node: object, run: (turn: Turn) => Promise<T>): Promise<T> {
  const last = lastTurnOf(node);
  const reached = last.turn;
  const outcome = run({ reached });
  last.turn = outcome.then(
    () => reached,
    (error: unknown) => (graphSignalIn(error) ? Promise.reject(error as Error) : reached),
  );
  last.turn.catch(() => undefined);
  return outcome;
}

const atRest = (call$: Observable<DurableCall>) =>
  firstValueFrom(call$.pipe(first(({ state }) => state !== 'running')));

/** Pauses the run for each question of a durable call, and resolves when the call has ended. */
export async function interruptForQuestions(
  durable: DurableInsides,
  call$: Observable<DurableCall>,
  turn: Turn,
  signalled: (call$: Observable<DurableCall>) => Observable<DurableCall>,
): Promise<DurableCall> {
  let call = await atRest(signalled(call$));
  const { id } = call;
  let pauses = await firstValueFrom(durable.pauses(id));
  for (let index = 0; index < pauses.length || call.questions.length > 0; index++) {
    await turn.reached;
    const { interrupt } = await import('@langchain/langgraph');
    if (index === pauses.length)
      pauses = await firstValueFrom(durable.pauses(id, call.questions[0]?.id));
    const questionId = pauses[index] ?? '';
    // A replay passes its earlier pauses again. Each answer goes only to the question that it was given for.
    const question = call.questions.find((each) => each.id === questionId) ?? { id: questionId };
    const value: DurableAnswer = interrupt(bigIntsAsText({ call, question }));
    const answered$ = durable.calls.answer(id, questionId, answerIn(value));
    call = await atRest(signalled(answered$)).catch((error: unknown) => {
      // The question stays, and is asked again.
      if (hasCode(error, 'invalid-arguments')) return call;
      throw error;
    });
  }
  return call;
}

/** LangGraph takes `resume: false` for no answer, so an answer may also come as `{ answer }`. */
function answerIn(value: unknown): DurableAnswer {
  return ((Object(value) as { answer?: unknown }).answer ?? value) as DurableAnswer;
}
