import type {
  CreateMessageRequestParams,
  ElicitRequestParams,
  ElicitResult,
  StandardSchemaV1,
} from '@modelcontextprotocol/client';
import { defer, map, of, type Observable } from 'rxjs';
import { describeIssue } from '../data/decoding.js';
import { RPC } from '../model/rpcCodes.js';
import type { Caller } from '../model/session.js';
import { excerpt } from '../data/text.js';
import { isRecord } from '../data/values.js';
import { checkValue } from '../schema/checkValue.js';
import type { Channel } from './channel.js';
import type { Fields } from './fields.js';
import { ServerError } from './faults.js';
import type { Incoming } from './inbox.js';
import * as codecs from './messageCodecs.js';
import { repair, repairWarner } from './repair.js';
import { withDefaults } from '../schema/answers.js';

/** A server's question. One in a round of input or in a modern task has a key. */
interface Question extends Incoming {
  readonly key?: string;
}

/** What is wrong with a value, by one of the SDK's schemas. */
function issueIn(schema: StandardSchemaV1, value: unknown): string | undefined {
  const [issue] =
    (schema['~standard'].validate(value) as StandardSchemaV1.FailureResult).issues ?? [];
  return issue && excerpt(describeIssue(issue), 500);
}

function refuseQuestion(kind: string, problem: string | undefined): void {
  if (problem) throw new ServerError(RPC.invalidParams, `Invalid ${kind} request: ${problem}`);
}

/** A handler's mistake must not reach the server as an answer. */
function refuseAnswer({ host }: Channel, kind: string, problem: string | undefined): void {
  if (!problem) return;
  host.warn(`The ${kind} handler failed: its answer does not fit the question: ${problem}`);
  throw new ServerError(RPC.invalidParams, `Invalid ${kind} result: ${problem}`);
}

/** In a form's fields and a prompt's blocks, no member may be null. */
const withoutNulls = (value: unknown) =>
  isRecord(value)
    ? Object.fromEntries(Object.entries(value).filter(([, member]) => member !== null))
    : value;

function readElicitation({ host }: Channel, raw: Fields): ElicitRequestParams {
  const params = repair(codecs.elicitation, raw, repairWarner(host, 'a question')) as Fields;
  const { requestedSchema: form, mode = 'form' } = params;
  if (!isRecord(form)) return { ...params, mode } as ElicitRequestParams;
  const fields = Object.entries(isRecord(form.properties) ? form.properties : {});
  const properties = Object.fromEntries(fields.map(([key, field]) => [key, withoutNulls(field)]));
  return { ...params, mode, requestedSchema: { ...form, properties } } as ElicitRequestParams;
}

function elicit(
  channel: Channel,
  { params: raw, key }: Question,
  caller?: Caller,
): Observable<object> | undefined {
  const { sdk, host } = channel;
  if (!sdk || !host.answers.elicitation) return undefined;
  const { ElicitRequestFormParams, ElicitRequestURLParams, ElicitResult } = sdk.specTypeSchemas;
  const question = readElicitation(channel, raw);
  // The SDK's public schema is the legacy one, which wants an id on a question by URL.
  refuseQuestion(
    'elicitation',
    question.mode === 'url'
      ? issueIn(ElicitRequestURLParams, { ...question, elicitationId: '' })
      : issueIn(ElicitRequestFormParams, question),
  );
  return host.answers.elicitation(question, { caller, key }).pipe(
    map((given) => {
      const sent: unknown = JSON.parse(JSON.stringify(withoutNulls(given) ?? null));
      refuseAnswer(channel, 'elicitation', issueIn(ElicitResult, sent));
      const answer = withDefaults(question, sent as ElicitResult);
      if (question.mode === 'url' || answer.action !== 'accept' || !answer.content) return answer;
      const { mismatch } = checkValue(question.requestedSchema, answer.content, 'output');
      refuseAnswer(channel, 'elicitation', mismatch);
      return answer;
    }),
  );
}

function sample(
  channel: Channel,
  { params: raw, key }: Question,
  caller?: Caller,
): Observable<object> | undefined {
  const { sdk, host } = channel;
  if (!sdk || !host.answers.sampling) return undefined;
  const { CreateMessageRequestParams, CreateMessageResult } = sdk.specTypeSchemas;
  const params = repair(codecs.sampling, raw, repairWarner(host, 'a question')) as Fields;
  const tidy = (message: unknown) => {
    if (!isRecord(message)) return message;
    const { content } = message;
    return {
      ...message,
      content: Array.isArray(content) ? content.map(withoutNulls) : withoutNulls(content),
    };
  };
  const messages: unknown = Array.isArray(params.messages) && params.messages.map(tidy);
  const question = { ...params, messages } as CreateMessageRequestParams;
  refuseQuestion('sampling', issueIn(CreateMessageRequestParams, question));
  if (question.tools?.length || question.toolChoice?.mode === 'required')
    refuseQuestion('sampling', 'this client has not declared sampling with tools');
  return host.answers.sampling(question, { caller, key }).pipe(
    map((answer) => {
      refuseAnswer(channel, 'sampling', issueIn(CreateMessageResult, answer));
      return answer;
    }),
  );
}

const ANSWERERS = new Map<string, typeof elicit>([
  ['ping', () => of({})],
  ['elicitation/create', elicit],
  ['sampling/createMessage', sample],
  ['roots/list', ({ host }) => host.answers.roots?.()],
]);

/** Answers a server's question, however it came: as a request, in a round of input or in a task. Both sides of it are checked. */
export function answer(channel: Channel, question: Question, caller?: Caller): Observable<object> {
  return defer(() => {
    const answer$ = ANSWERERS.get(question.method)?.(channel, question, caller);
    if (answer$) return answer$;
    const method = excerpt(channel.faults.secrets.redact(question.method));
    throw new ServerError(RPC.methodNotFound, `No handler of this client answers ${method}`);
  });
}
