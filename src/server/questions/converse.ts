import { inputRequired, MissingRequiredClientCapabilityError } from '@modelcontextprotocol/server';
import { ProtocolError, ProtocolErrorCode } from '@modelcontextprotocol/server';
import type { InputRequiredResult, ServerContext } from '@modelcontextprotocol/server';
import { Subscription } from 'rxjs';
import { reasonOf } from '../../forModels/failureText.js';
import type { Host } from '../host.js';
import { progressReporter } from '../progress.js';
import { askLegacyHost } from './askLegacyHost.js';
import { answerIn, canAnswer, declined, requestFor } from './forms.js';
import type { Question, Run, Runs } from './run.js';

/** A request's result, or the input round that it ends with. */
export type Reply<Result> = { readonly result: Result } | { readonly round: InputRequiredResult };

/** What a protocol version does with the open questions that its host can answer. */
type Ask = (questions: readonly Question[]) => void;

interface Turn<Result> {
  readonly host: Host;
  readonly request: ServerContext;
  readonly run: Run<Result>;
  /** Lasts until the request has its reply. */
  readonly life: Subscription;
  readonly reply: (reply: Reply<Result>) => void;
}

const asError = (thrown: unknown) =>
  thrown instanceof Error ? thrown : new Error(reasonOf(thrown));

function decline(run: Run<unknown>, question: Question, reason: Error): void {
  const answer = declined(question);
  if (answer === undefined) run.refuse(question.id, reason);
  else void run.answer(question.id, answer);
}

/** A legacy host gets each question as a request, while its own request stays open. */
function askByRequests<Result>({ host, request, run, life }: Turn<Result>): Ask {
  const sent = new Map<string, Subscription>();
  return (questions) => {
    for (const [id, asking] of sent)
      if (!questions.some((each) => each.id === id)) asking.unsubscribe();
    for (const question of questions.filter(({ id }) => !sent.has(id))) {
      const asking = askLegacyHost(host, request, question).subscribe({
        next: (answer) =>
          void run.answer(question.id, answer).then((fits) => {
            if (!fits)
              run.refuse(question.id, new Error("The host's answer does not fit the question."));
          }),
        error: (error: unknown) => decline(run, question, error as Error),
      });
      sent.set(question.id, asking);
      life.add(asking);
    }
  };
}

/** A modern host gets the questions as its reply, and answers in a new request. */
function askInRound<Result>({ run, life, reply }: Turn<Result>): Ask {
  let open: readonly Question[] = [];
  return (questions) => {
    open = questions;
    // The questions of one round come one after another.
    queueMicrotask(() => {
      if (life.closed || open.length === 0) return;
      const requests = open.map((question) => [question.id, requestFor(question, true)] as const);
      reply({
        round: inputRequired({
          inputRequests: Object.fromEntries(requests),
          requestState: run.park(),
        }),
      });
    });
  };
}

async function resume<Result>(runs: Runs<Result>, state: unknown, request: ServerContext) {
  const run = typeof state === 'string' ? await runs.resume(state) : undefined;
  if (!run) {
    const data = { reason: 'invalid_request_state' };
    throw new ProtocolError(
      ProtocolErrorCode.InvalidParams,
      'Invalid or expired requestState',
      data,
    );
  }
  // A question without a sound answer is asked again.
  for (const question of run.questions) {
    const answer = answerIn(request.mcpReq.inputResponses?.[question.id], question);
    if (answer !== undefined) await run.answer(question.id, answer);
  }
  return run;
}

/** Follows a request's run to the reply, with its progress and its questions. If the host gives up, the run is cancelled. */
export async function converse<Result>(
  host: Host,
  request: ServerContext,
  runs: Runs<Result>,
): Promise<Reply<Result>> {
  const { signal, requestState } = request.mcpReq;
  const state = host.isModern ? requestState() : undefined;
  const run = state === undefined ? runs.start() : await resume(runs, state, request);

  return new Promise((resolve, reject) => {
    const life = new Subscription();
    const reply = (given: Reply<Result>) => (life.unsubscribe(), resolve(given));
    const fail = (error: unknown) => (life.unsubscribe(), reject(asError(error)));
    const giveUp = (error: unknown) => (fail(error), run.cancel());
    const report = progressReporter(host, request);
    let ask: Ask | undefined;

    function onQuestions(questions: readonly Question[]): void {
      const capabilities = host.capabilities(request);
      const unfit = questions.find(
        (question) => capabilities && !canAnswer(capabilities, question),
      );
      if (!unfit)
        return (ask ??= (host.isModern ? askInRound : askByRequests)({
          host,
          request,
          run,
          life,
          reply,
        }))(questions);
      if (host.isModern && unfit.type === 'sampling')
        return giveUp(
          new MissingRequiredClientCapabilityError({ requiredCapabilities: { sampling: {} } }),
        );
      // This leads to the next step, with the other questions.
      decline(run, unfit, new Error('The host has not declared that it does sampling.'));
    }

    if (signal.aborted) return giveUp(signal.reason);
    // The signal lives no longer than the request, so the listener need not be removed.
    signal.addEventListener('abort', () => life.closed || giveUp(signal.reason));
    life.add(
      run.steps$.subscribe({
        next: (step) =>
          step.type === 'result'
            ? reply(step)
            : step.type === 'progress'
              ? report(step)
              : onQuestions(step.questions),
        error: fail,
      }),
    );
  });
}
