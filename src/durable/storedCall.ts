import { asyncScheduler } from 'rxjs';
import { defined, isRecord } from '../data/values.js';
import type { CallToolResult, ToolContext } from '../index.js';
import type { Position } from '../model/ownCalls.js';
import type { StoredFormat } from '../model/storage.js';
import type { ToolIdentity } from '../model/tool.js';
import type { DurableAnswer, DurableCall, DurableError, DurableQuestion } from './types.js';
import { mayHoldBigInt, parseExact } from '../data/json.js';

/** A question, with what ties its answer to it. */
export type StoredQuestion = DurableQuestion & {
  /** A digest of what was asked. A later run gets the answer only if it asks the same. */
  readonly digest: string;
  readonly answer?: DurableAnswer;
};

/** How a call has ended. */
export type Ending =
  | { readonly state: 'done'; readonly result: CallToolResult }
  | {
      readonly state: 'failed' | 'cancelled';
      readonly error: DurableError;
      /** The runner that was taken for dead. If it was only cut off, its result still counts. */
      readonly lostRunner?: string;
    };

/** A durable call in its storage. docs/stored-formats.md describes the format. */
export interface StoredCall {
  readonly id: string;
  /** Counts its writes. */
  readonly revision: number;
  readonly tool: string;
  readonly args: object;
  /** Without its `exchange`. */
  readonly context?: ToolContext;
  readonly needsExchange?: true;
  readonly options?: { toolCallId?: string; timeoutMs?: number; maxCallMs?: number };
  /** The tool that the name stood for. No other is called, whatever the name comes to mean. */
  readonly meant?: ToolIdentity;
  readonly position?: Position;
  readonly questions: readonly StoredQuestion[];
  /** How many questions it has had. */
  readonly asked: number;
  /** See `DurableInsides.pauses`. */
  readonly pauses?: readonly string[];
  /** The process that is working on it, and when that is taken for dead unless it shows otherwise. */
  readonly runner?: { readonly id: string; readonly until: number };
  readonly isCancelling?: true;
  readonly progress?: DurableCall['progress'];
  readonly ending?: Ending;
  readonly startedAt: number;
  readonly updatedAt: number;
  readonly keepMs: number;
}

const isText = (value: unknown) => typeof value === 'string';
const optional = (value: unknown, test: (given: Record<string, unknown>) => boolean) =>
  value === undefined || (isRecord(value) && test(value));

function isStage({ type, round, inputRequests, taskId }: Record<string, unknown>): boolean {
  if (type === 'input') return typeof round === 'number' && isRecord(inputRequests);
  return type === 'task' ? isText(taskId) : ['unsent', 'sent', 'answered'].includes(type as string);
}

function isQuestion(value: unknown): boolean {
  if (!isRecord(value) || !isText(value.id) || !isText(value.digest)) return false;
  const hasParams = value.type === 'elicitation' || value.type === 'sampling';
  return hasParams ? isRecord(value.params) : value.type === 'approval';
}

function isEnding({ state, result, error }: Record<string, unknown>): boolean {
  if (state === 'done') return isRecord(result) && Array.isArray(result.content);
  return (state === 'failed' || state === 'cancelled') && isRecord(error) && isText(error.message);
}

/** How a call is stored. */
export const CALL_FORMAT: StoredFormat<StoredCall> = {
  version: 1,
  is: (value): value is StoredCall =>
    isRecord(value) &&
    [value.id, value.tool].every(isText) &&
    [value.revision, value.asked, value.startedAt, value.updatedAt, value.keepMs].every(
      Number.isFinite,
    ) &&
    isRecord(value.args) &&
    Array.isArray(value.questions) &&
    value.questions.every(isQuestion) &&
    optional(value.meant, ({ connection, tool }) => isText(connection) && isText(tool)) &&
    optional(value.position, ({ stage }) => isRecord(stage) && isStage(stage)) &&
    optional(value.runner, ({ id, until }) => isText(id) && Number.isFinite(until)) &&
    optional(value.ending, isEnding),
};

/** A call that was parsed as plain JSON, with the digits of its arguments and its structured content put back. */
export function withDigits(call: StoredCall, text: string): StoredCall {
  if (!mayHoldBigInt(text)) return call;
  const exact = (parseExact(text) as { value: StoredCall }).value;
  const questions = call.questions.map((each, index) =>
    each.type === 'approval' ? (exact.questions[index] ?? each) : each,
  );
  if (call.ending?.state !== 'done' || exact.ending?.state !== 'done')
    return { ...call, args: exact.args, questions };
  const { structuredContent } = exact.ending.result;
  const result = defined({ ...call.ending.result, structuredContent });
  return { ...call, args: exact.args, ending: { state: 'done', result } };
}

/** The time of day, which all processes share. In virtual time it is the frame. */
export const clock = (): number => asyncScheduler.now();

/** The questions that have no answer yet. */
export const openQuestions = ({ questions }: StoredCall): StoredQuestion[] =>
  questions.filter(({ answer }) => answer === undefined);

/** When a call is deleted, unless it changes. One that a process is working on stays. */
export const expiryOf = ({ updatedAt, keepMs, runner }: StoredCall): number =>
  Math.max(updatedAt + keepMs, runner?.until ?? 0);

/** The call at its end. Nothing of what it would have needed to go on is kept. */
export function ended(call: StoredCall, ending: Ending): StoredCall {
  const { runner, position, isCancelling, progress, context, ...kept } = call;
  return { ...kept, questions: [], ending };
}

/** What users see of a stored call. */
export function shown(call: StoredCall): DurableCall {
  const { id, tool, meant, args, progress, ending, startedAt, updatedAt } = call;
  const questions = call.isCancelling
    ? []
    : openQuestions(call).map(({ digest, ...question }) => question);
  return defined({
    id,
    tool,
    connection: meant?.connection,
    args,
    state: ending?.state ?? (questions.length > 0 ? 'waiting' : 'running'),
    questions,
    progress,
    result: ending?.state === 'done' ? ending.result : undefined,
    error: ending?.state === 'done' ? undefined : ending?.error,
    startedAt,
    updatedAt,
  });
}
