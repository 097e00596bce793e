import {
  isSpecType,
  type ClientCapabilities,
  type InputRequest,
} from '@modelcontextprotocol/server';
import { stringifyExact } from '../../data/json.js';
import type { Question } from './run.js';

/** Characters that could make the arguments read as others than they are. */
const UNSEEN = /[\p{Cf}\u007f-\u009f\u2028\u2029]/gu;
const escape = (text: string) =>
  text
    .split('')
    .map((unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, '0')}`)
    .join('');

/** A question as the request that puts it to a host. An approval is a form without fields, to accept or decline. */
export function requestFor(question: Question, isModern: boolean): InputRequest {
  if (question.type === 'sampling')
    return { method: 'sampling/createMessage', params: question.params };
  const method = 'elicitation/create';
  if (question.type === 'approval') {
    const args = stringifyExact(question.args, undefined, 2);
    const message = `Allow the tool "${question.tool}" to run with these arguments?\n${args}`;
    const requestedSchema = { type: 'object' as const, properties: {} };
    return {
      method,
      params: { mode: 'form', message: message.replace(UNSEEN, escape), requestedSchema },
    };
  }
  if (question.params.mode !== 'url') return { method, params: question.params };
  // Only the legacy protocol has this id, and there it is required.
  const { elicitationId = crypto.randomUUID(), ...params } = question.params;
  return { method, params: isModern ? params : { ...params, elicitationId } } as InputRequest;
}

/** Whether a host has declared that it answers such a question. */
export function canAnswer(
  { sampling, elicitation }: ClientCapabilities,
  question: Question,
): boolean {
  if (question.type === 'sampling' || !elicitation)
    return question.type === 'sampling' && !!sampling;
  const isUrl = question.type === 'elicitation' && question.params.mode === 'url';
  // Before there were two modes, hosts declared `{}` for forms.
  return isUrl ? !!elicitation.url : !!elicitation.form || !elicitation.url;
}

/** The answer in a host's reply, or `undefined` if the reply is none to such a question. */
export function answerIn(reply: unknown, { type }: Question): unknown {
  if (type === 'sampling') return isSpecType.CreateMessageResult(reply) ? reply : undefined;
  if (!isSpecType.ElicitResult(reply)) return undefined;
  return type === 'approval' ? reply.action === 'accept' : reply;
}

/** The answer of a host that cannot be asked. Sampling has no such answer. */
export function declined({ type }: Question): unknown {
  if (type === 'sampling') return undefined;
  return type === 'approval' ? false : { action: 'decline' };
}
