import { catchError, distinctUntilChanged, map, of } from 'rxjs';
import { askCaller, durableCalls } from '../../src/durable/index.js';
import { createAsyncClient, onElicitation, requireApproval, resultText } from '../../src/index.js';
import { inputRequired, textResult } from '../../src/testing/index.js';

export const form = (message: string) => ({
  message,
  requestedSchema: {
    type: 'object',
    properties: { sure: { type: 'boolean' } },
    required: ['sure'],
  },
});
export const YES = { action: 'accept', content: { sure: true } };

/** A tool that asks whether to buy at the price of the moment, and buys at the price in its state. */
export const buyer = (price: () => number) => (_args, _meta, round) =>
  of(
    round
      ? textResult(`bought at ${round.state}`)
      : inputRequired({ sure: form(`Buy at ${price()}?`) }, String(price())),
  );

/** A new process: a client on a server, and one key's calls. */
export function replica(
  s,
  storage,
  { approval = false, key = 'ada', context, keepMs, ...options } = {},
) {
  const mcp = createAsyncClient({
    connections: { s },
    operators: approval ? [requireApproval(askCaller)] : [],
    handlers: [onElicitation(askCaller)],
    ...options,
  });
  return { mcp, calls: durableCalls(mcp, { storage, key, context, keepMs }) };
}

/** A call in a word: its result, its error, the type of its question, or its state. */
export const brief = ({ state, result, error, questions }) =>
  result
    ? resultText(result)
    : error
      ? `${error.code}/${error.ran}`
      : (questions[0]?.type ?? state);

/** A call's states in words, with `!` and the code for an error of the stream. */
export const story = (call$) =>
  call$.pipe(
    map(brief),
    distinctUntilChanged(),
    catchError((error) => of(`!${error.code}`)),
  );

export const WORDS = {
  r: 'running',
  a: 'approval',
  e: 'elicitation',
  t: 't',
  c: '!closed',
  i: 'interrupted/maybe',
  x: 'aborted/no',
};
