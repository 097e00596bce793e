import type { CallToolResult } from '@modelcontextprotocol/server';
import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex, utf8ToBytes } from '@noble/hashes/utils.js';
import { concatMap, firstValueFrom, merge, Subject, type Observable } from 'rxjs';
import { sameData } from '../../data/values.js';
import type { DurableAnswer, DurableCall } from '../../durable/index.js';
import type { DurableInsides, OwnRunOptions } from '../../durable/insides.js';
import { hasCode, McpClientError } from '../../model/errors.js';
import { canonical } from './caller.js';
import type { Question, Run, Runs, Step } from './run.js';

/** The call that a host asks for. */
export interface Wanted {
  readonly name: string;
  readonly args: object;
  readonly options: OwnRunOptions;
  /** Gives a result the names under which its links are served. */
  readonly link: (result: CallToolResult, connection: string | undefined) => CallToolResult;
}

const hash = (...parts: unknown[]) =>
  bytesToHex(sha256(utf8ToBytes(canonical(parts)))).slice(0, 32);

/** The `requestState` of a round. It differs from round to round, and the last part shows whether it has been changed. */
const stateOf = (id: string, round: string) => `${id}.${round}.${hash(id, round)}`;

function questionsOf({ questions, tool, args }: DurableCall): Question[] {
  return questions.map((each) =>
    each.type === 'approval' ? { id: each.id, type: each.type, tool, args, ...each.params } : each,
  );
}

/** A run that lives in a storage. */
class DurableRun implements Run<CallToolResult> {
  readonly steps$: Observable<Step<CallToolResult>>;
  readonly #failed = new Subject<never>();
  #progress: DurableCall['progress'];

  constructor(
    private readonly durable: DurableInsides,
    private readonly id: string,
    private readonly wanted: Wanted,
    public questions: readonly Question[] = [],
  ) {
    // For a call that exists this joins it, and brings the `exchange` that is never stored.
    const call$ = durable.run(wanted.name, wanted.args, { ...wanted.options, id });
    this.steps$ = merge(this.#failed, call$.pipe(concatMap((call) => this.#stepsTo(call))));
  }

  async answer(id: string, value: unknown): Promise<boolean> {
    try {
      await firstValueFrom(this.durable.calls.answer(this.id, id, value as DurableAnswer));
    } catch (error) {
      if (hasCode(error, 'invalid-arguments')) return false;
      this.#failed.error(error);
    }
    return true;
  }

  /** A durable call cannot pass an error to its server, so it ends. */
  refuse(_id: string, reason: Error): void {
    this.#failed.error(reason);
    this.cancel();
  }

  cancel(): void {
    firstValueFrom(this.durable.calls.cancel(this.id)).catch(() => undefined);
  }

  park(): string {
    return stateOf(this.id, this.questions.at(-1)?.id ?? '');
  }

  #stepsTo(call: DurableCall): Step<CallToolResult>[] {
    const { result, error, progress, connection } = call;
    if (error) throw new McpClientError(error.code, error.message, { connection, ran: error.ran });
    if (result) return [{ type: 'result', result: this.wanted.link(result, connection) }];
    const isNew = progress && !sameData(progress, this.#progress);
    this.#progress = progress;
    this.questions = questionsOf(call);
    const questions = { type: 'questions', questions: this.questions } as const;
    return isNew ? [{ type: 'progress', ...progress }, questions] : [questions];
  }
}

/**
 * The runs of a request to durable calls.
 *
 * @remarks
 * A call's id ends with a hash of its context and arguments, so any replica can tell whether a request
 * fits it, without a shared secret. Another key does not have the call at all.
 */
export function durableRuns(durable: DurableInsides, wanted: Wanted): Runs<CallToolResult> {
  // A credential may have been renewed while a person took their time.
  const { exchange, ...context } = wanted.options.context ?? {};
  const idFor = (random: string) => `${random}_${hash(random, context, wanted.name, wanted.args)}`;
  return {
    start: () => new DurableRun(durable, idFor(crypto.randomUUID()), wanted),
    async resume(state) {
      const [random = '', , round = ''] = state.split(/[_.]/, 3);
      const id = idFor(random);
      if (state !== stateOf(id, round)) return undefined;
      const call = await firstValueFrom(durable.calls.follow(id)).catch((error: unknown) => {
        if (!hasCode(error, 'unknown-call')) throw error;
      });
      return call ? new DurableRun(durable, id, wanted, questionsOf(call)) : undefined;
    },
  };
}
