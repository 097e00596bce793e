import type { BaseCheckpointSaver } from '@langchain/langgraph';
import { firstValueFrom, first, type Observable } from 'rxjs';
import { bigIntsAsText } from '../data/json.js';
import { memoize } from '../data/memoize.js';
import type { DurableInsides } from '../durable/insides.js';
import type { DurableAnswer, DurableCall } from '../durable/types.js';
import { hasCode } from '../model/errors.js';

/** What LangGraph keeps in a run's config for one execution of a node. */
interface Scratchpad {
  /** An answer that names no interrupt. Each node of the step gets it. */
  nullResume?: unknown;
}

/** One execution of a node, in a run that can pause. */
export interface GraphNode {
  readonly __pregel_scratchpad: Scratchpad;
  readonly __pregel_checkpointer: BaseCheckpointSaver;
  readonly thread_id?: string;
  /** The checkpoint of this graph and of each one around it, by namespace. */
  readonly checkpoint_map?: Record<string, string>;
}

/** The node that a config belongs to. Without a checkpointer a run cannot pause, and this gives nothing. */
export function nodeOf(config: { configurable?: Partial<GraphNode> } | undefined) {
  const node = config?.configurable;
  return node?.__pregel_checkpointer && node.__pregel_scratchpad ? (node as GraphNode) : undefined;
}

/** Whether several nodes of this step have paused, as the parallel calls of `createAgent` do. */
async function hasPausedBesideOthers(node: GraphNode): Promise<boolean> {
  const { __pregel_checkpointer: saver, thread_id, checkpoint_map = {} } = node;
  for (const [checkpoint_ns, checkpoint_id] of Object.entries(checkpoint_map)) {
    const step = await saver.getTuple({
      configurable: { thread_id, checkpoint_ns, checkpoint_id },
    });
    const pauses = step?.pendingWrites?.filter(([, channel]) => channel === '__interrupt__');
    if (new Set(pauses?.map(([task]) => task)).size > 1) return true;
  }
  return false;
}

/** Drops an answer that could be meant for another call, and would otherwise approve both. */
async function dropAmbiguousAnswer(node: GraphNode): Promise<{ problem: string } | undefined> {
  const scratchpad = node.__pregel_scratchpad;
  if (scratchpad.nullResume === undefined || !(await hasPausedBesideOthers(node))) return undefined;
  delete scratchpad.nullResume;
  return { problem: 'Several calls have asked at once. Resume with { [interrupt.id]: answer }.' };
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
  readonly node: GraphNode;
  /** Resolves when the calls before it have ended, and rejects if one of them has paused the run. */
  readonly reached: Promise<unknown>;
}

/**
 * Runs one of a node's calls. LangGraph gives a replayed node its answers by position, so calls that
 * run side by side must pause in one fixed order, or one would get the answer that was meant for another.
 */
export function inTurn<T>(node: GraphNode, run: (turn: Turn) => Promise<T>): Promise<T> {
  const last = lastTurnOf(node.__pregel_scratchpad);
  const reached = last.turn;
  const outcome = run({ node, reached });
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
    const dropped = await dropAmbiguousAnswer(turn.node);
    const value: DurableAnswer = interrupt(bigIntsAsText({ call, question, ...dropped }));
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
