import type { ElicitRequestParams, ElicitResult } from '@modelcontextprotocol/client';
import { isRecord } from '../data/values.js';
import { checkValue } from './checkValue.js';

/** Fills in the fields of a form that were left at their defaults. */
export function withDefaults(question: ElicitRequestParams, answer: ElicitResult): ElicitResult {
  if (question.mode === 'url' || answer.action !== 'accept') return answer;
  const defaults = Object.entries(question.requestedSchema.properties).flatMap(([key, field]) =>
    field.default === undefined || answer.content?.[key] !== undefined
      ? []
      : [[key, field.default] as const],
  );
  if (defaults.length === 0) return answer;
  return { ...answer, content: { ...answer.content, ...Object.fromEntries(defaults) } };
}

const isText = (value: unknown) => typeof value === 'string';
const isField = (value: unknown) =>
  Array.isArray(value)
    ? value.every(isText)
    : ['string', 'number', 'boolean'].includes(typeof value);

function elicitationProblem(question: ElicitRequestParams, answer: Record<string, unknown>) {
  const { action, content } = answer;
  if (action !== 'accept' && action !== 'decline' && action !== 'cancel')
    return 'its action must be "accept", "decline" or "cancel"';
  const fields = content ?? {};
  if (!isRecord(fields) || !Object.values(fields).every(isField))
    return 'its content must be an object of texts, numbers, booleans and lists of texts';
  if (question.mode === 'url' || action !== 'accept') return undefined;
  const filled = withDefaults(question, answer as ElicitResult).content ?? {};
  return checkValue(question.requestedSchema, filled, 'output').mismatch;
}

function samplingProblem({ role, model, content, stopReason = '' }: Record<string, unknown>) {
  if ((role !== 'assistant' && role !== 'user') || !isText(model) || !isText(stopReason))
    return 'it needs a role and the name of a model';
  const { type, text, data, mimeType } = Object(content) as Record<string, unknown>;
  const isMedia = (type === 'image' || type === 'audio') && isText(data) && isText(mimeType);
  return (type === 'text' && isText(text)) || isMedia
    ? undefined
    : 'its content must be one block of text, an image or audio';
}

/** Why an answer does not fit its question. It needs no session, so that a wrong answer can be refused before it is stored. */
export function answerProblem(
  question: { type: 'elicitation'; params: ElicitRequestParams } | { type: 'sampling' },
  answer: unknown,
): string | undefined {
  if (!isRecord(answer)) return 'it must be an object';
  if (answer._meta !== undefined && !isRecord(answer._meta)) return 'its _meta must be an object';
  return question.type === 'sampling'
    ? samplingProblem(answer)
    : elicitationProblem(question.params, answer);
}
