import { catchError, concatMap, forkJoin, map, of, timer, type Observable } from 'rxjs';
import { McpClientError, messageOf } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import type { Caller } from '../model/session.js';
import { isRecord } from '../data/values.js';
import type { Channel } from './channel.js';
import type { Fields } from './fields.js';
import { inputRequired } from './messageCodecs.js';
import { answer } from './questions.js';
import { describe, type Asked } from './readReply.js';
import { readFields } from './results.js';
import { MAX_OPEN_QUESTIONS } from './serveRequests.js';
import { MAX_ROUNDS, type InputRound } from '../model/stage.js';

/** The wait before a round that answers nothing, and only hands the server its state back. */
const PACE_MS = 250;

/** Answers the questions in a modern result or task, by their keys. */
export function answerAll(channel: Channel, questions: [string, unknown][], caller?: Caller) {
  const { faults } = channel;
  if (questions.length > MAX_OPEN_QUESTIONS)
    throw faults.make('protocol', `asked more than ${MAX_OPEN_QUESTIONS} questions at once.`);
  const answers = questions.map(([key, question]) => {
    const { method, params } = Object(question) as Fields;
    const asked = {
      method: typeof method === 'string' ? method : '',
      params: isRecord(params) ? params : {},
      key,
    };
    return answer(channel, asked, caller).pipe(map((result) => [key, result] as const));
  });
  return forkJoin(answers).pipe(
    map((entries) => Object.fromEntries(entries)),
    catchError((cause: unknown) => {
      if (cause instanceof McpClientError) throw cause;
      throw faults.make('protocol', `got no answer to its question: ${messageOf(cause)}`, {
        cause,
      });
    }),
  );
}

/** The round that a modern result opens, if it asks for input. */
export function roundIn(channel: Channel, result: Fields, asked: Asked, before?: InputRound) {
  if (!channel.rpc.isModern || result.resultType !== 'input_required') return undefined;
  const { inputRequests = {}, requestState } = readFields(channel, inputRequired, result, 'result');
  if (Object.keys(inputRequests).length === 0 && requestState === undefined) {
    const text = `wants more input for ${describe(asked)} and did not say which.`;
    throw channel.faults.make('protocol', text);
  }
  const round: InputRound = { type: 'input', round: (before?.round ?? 0) + 1, inputRequests };
  return requestState === undefined ? round : { ...round, requestState };
}

/** Emits a round with its answers. */
export function answerRound(channel: Channel, round: InputRound, caller?: Caller) {
  const questions = Object.entries(round.inputRequests);
  const answers$ =
    questions.length > 0
      ? answerAll(channel, questions, caller)
      : timer(PACE_MS).pipe(map(() => ({})));
  return answers$.pipe(map((inputResponses): InputRound => ({ ...round, inputResponses })));
}

/** What the request that answers a round has besides the first one's params. */
export function roundParams({ inputResponses = {}, requestState }: InputRound): Fields {
  return { ...(Object.keys(inputResponses).length > 0 && { inputResponses }), requestState };
}

/** Sends a request other than a tool call, and again with the answers for as long as a modern server asks for input. */
export function withInputRounds(
  channel: Channel,
  method: string,
  params: Fields,
  caller: Caller | undefined,
): Observable<Fields> {
  const { rpc, check, faults } = channel;
  const goOn = (result: Fields, before?: InputRound): Observable<Fields> => {
    const round = roundIn(channel, result, { method, params }, before);
    if (!round) return of(result);
    if (round.round > MAX_ROUNDS)
      throw faults.make('protocol', `wants more input for ${method} after ${MAX_ROUNDS} rounds.`);
    return answerRound(channel, round, caller).pipe(
      concatMap((answered) =>
        rpc.request(method, { ...params, ...roundParams(answered) }, { caller }),
      ),
      catchError((error: unknown) => check.explain(error)),
      catchError((error: unknown) => {
        // The earlier rounds did run, so nothing may send the request as a whole again.
        if (Fault.traitsOf(error).notRun) throw faults.interrupted(error as Fault);
        throw error instanceof Fault
          ? error.with({ status: undefined, rpcCode: undefined })
          : error;
      }),
      concatMap((next) => goOn(next, round)),
    );
  };
  return rpc.request(method, params, { caller }).pipe(concatMap((result) => goOn(result)));
}
