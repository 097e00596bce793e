import type { Observable } from 'rxjs';
import { onElicitation, onSampling } from '../../src/index.js';
import { onCleanUp } from '../support/servers.js';

/** Subscribes until `stop` or `cleanUp`, and keeps what comes. */
export function record<T>(source$: Observable<T>) {
  const values: T[] = [];
  const errors = [];
  const subscription = source$.subscribe({
    next: (value) => values.push(value),
    error: (error) => errors.push(error),
  });
  const stop = () => subscription.unsubscribe();
  onCleanUp(stop);
  return { values, errors, stop };
}

export const names = (items) => items.map(({ name }) => name);

export const warningsOf = ({ events }) =>
  events.filter(({ type }) => type === 'warning').map(({ message }) => message);

export const HELLO = {
  role: 'assistant',
  model: 'parrot',
  content: { type: 'text', text: 'Hello' },
} as const;

/** Sampling and elicitation handlers whose `answer` each test sets, so that tests can share a client. */
export function switchboard() {
  const forward = (...args) => {
    board.asked.push(args);
    return board.answer(...args);
  };
  const board = {
    asked: [],
    answer: undefined,
    handlers: [onSampling(forward), onElicitation(forward)],
    answerWith(answer) {
      board.asked = [];
      board.answer = answer;
    },
  };
  return board;
}
