import { sha256Of } from '../data/sha256.js';
import { stringifyExact } from '../data/json.js';
import { sortKeys } from '../data/sortKeys.js';
import { excerpt } from '../data/text.js';
import { isRecord } from '../data/values.js';
import { McpClientError } from '../model/errors.js';
import type { CallerQuestion } from '../model/ownCalls.js';
import { serverBehind } from '../model/serverBehind.js';
import { answerProblem } from '../schema/answers.js';
import type { StoredCall, StoredQuestion } from './storedCall.js';
import type { DurableAnswer } from './types.js';

/** Data as text that is the same for any order of keys. */
export const canonical = (value: unknown): string => stringifyExact(value, sortKeys);

/** An approval holds for a connection, its account, a definition and arguments. Any other answer holds for the server's very question. */
export function digestOf(question: CallerQuestion): string {
  if (question.type !== 'approval')
    return sha256Of(canonical([question.type, question.key, question.params]));
  const { tool, args } = question.call;
  const account = serverBehind(tool.connection)?.signInId;
  return sha256Of(canonical([tool.connection.name, account, tool.definition, args]));
}

/** A call with one more open question. */
export function withQuestion(
  call: StoredCall,
  question: CallerQuestion,
  digest: string,
): StoredCall {
  const asked = call.asked + 1;
  const stored = { id: String(asked), digest, ...describe(call, question) } as StoredQuestion;
  return { ...call, asked, questions: [...call.questions, stored] };
}

function describe(call: StoredCall, question: CallerQuestion) {
  if (question.type !== 'approval') return { type: question.type, params: question.params };
  const { tool, args } = question.call;
  const isAsRun =
    tool.definition.name === call.meant?.tool && canonical(args) === canonical(call.args);
  return { type: question.type, ...(!isAsRun && { params: { tool: tool.name, args } }) };
}

/** A call with an answer. Throws `invalid-arguments` if it has never had that question, or the answer does not fit. */
export function withAnswer(call: StoredCall, questionId: string, value: unknown): StoredCall {
  const refuse = (problem: string) => new McpClientError('invalid-arguments', problem);
  const number = Number(questionId);
  if (!Number.isInteger(number) || number < 1 || number > call.asked)
    throw refuse(
      `The call "${excerpt(call.id)}" has no question "${excerpt(String(questionId))}".`,
    );
  const question = call.questions.find(({ id }) => id === String(number));
  if (!question || question.answer !== undefined || call.isCancelling) return call;

  const answer = (isRecord(value) ? JSON.parse(stringifyExact(value)) : value) as DurableAnswer;
  const problem =
    question.type === 'approval'
      ? typeof answer !== 'boolean' && 'it must be true or false'
      : answerProblem(question, answer);
  if (problem) throw refuse(`The answer does not fit the question: ${excerpt(problem, 500)}`);
  const questions = call.questions.map((each) => (each === question ? { ...each, answer } : each));
  return { ...call, questions };
}
