import { catchError, concatMap, forkJoin, map, of, timer, type Observable } from 'rxjs';
import { McpClientError, messageOf } from '../model/errors.js';
import { Fault } from '../model/fault.js';
import type { Caller } from '../model/session.js';
import { whenSettled } from '../rx/single.js';
import { isRecord } from '../data/values.js';
import type { SendExtras } from '../transports/link.js';
import type { Channel, Fields } from './channel.js';
import { inputRequired } from './messageCodecs.js';
import { answer } from './questions.js';
import { describe } from './readReply.js';
import { readFields } from './results.js';
import { MAX_OPEN_QUESTIONS } from './serveRequests.js';

const MAX_ROUNDS = 10;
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

/** Sends a request, and again with the answers for as long as a modern server asks for input. Emits the last result. */
export function withInputRounds(
  channel: Channel,
  method: string,
  params: Fields,
  extras: SendExtras,
): Observable<Fields> {
  const { rpc, check, faults } = channel;
  const first$ = rpc.request(method, params, extras);
  if (!rpc.isModern) return first$;

  const goOn = (result: Fields, round: number): Observable<Fields> => {
    if (result.resultType !== 'input_required') return of(result);
    const { inputRequests = {}, requestState } = readFields(
      channel,
      inputRequired,
      result,
      'result',
    );
    const questions = Object.entries(inputRequests);
    if (round > MAX_ROUNDS || (questions.length === 0 && requestState === undefined)) {
      const why = round > MAX_ROUNDS ? `after ${MAX_ROUNDS} rounds` : 'and did not say which';
      throw faults.make('protocol', `wants more input for ${describe({ method, params })} ${why}.`);
    }
    const answers$: Observable<object | undefined> =
      questions.length > 0
        ? answerAll(channel, questions, extras.caller)
        : timer(PACE_MS).pipe(map(() => undefined));
    const again = { caller: extras.caller, headers: extras.headers };
    return answers$.pipe(
      concatMap((inputResponses) =>
        rpc.request(method, { ...params, inputResponses, requestState }, again),
      ),
      catchError((error: unknown) => check.explain(error)),
      catchError((error: unknown) => {
        // The earlier rounds did run, so nothing may send the request as a whole again.
        if (Fault.traitsOf(error).notRun) throw faults.interrupted(error as Fault);
        throw error instanceof Fault
          ? error.with({ status: undefined, rpcCode: undefined })
          : error;
      }),
      concatMap((next) => goOn(next, round + 1)),
    );
  };
  return first$.pipe(whenSettled((result) => goOn(result, 1)));
}
