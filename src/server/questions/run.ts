import type { CreateMessageRequestParams, ElicitRequestParams } from '@modelcontextprotocol/server';
import type { Observable } from 'rxjs';

/** A question for the host. Its id is unique within its run. */
export type Question = { readonly id: string } & (
  | { readonly type: 'approval'; readonly tool: string; readonly args: object }
  | { readonly type: 'elicitation'; readonly params: ElicitRequestParams }
  | { readonly type: 'sampling'; readonly params: CreateMessageRequestParams }
);

/** How far a request has come. */
export interface Progress {
  readonly type: 'progress';
  readonly progress: number;
  readonly total?: number;
  readonly message?: string;
}

/** What happens in a run. `questions` has all that are open. */
export type Step<Result> =
  | Progress
  | { readonly type: 'questions'; readonly questions: readonly Question[] }
  | { readonly type: 'result'; readonly result: Result };

/** The work that a host has asked for. A modern host follows it through several requests, one for each round of questions. */
export interface Run<Result> {
  /** Unsubscribing only stops watching. */
  readonly steps$: Observable<Step<Result>>;
  /** The questions that were open at the last step. */
  readonly questions: readonly Question[];
  /** Gives `false` if the answer does not fit, and the question has stayed open. */
  answer(id: string, value: unknown): Promise<boolean>;
  /** Says that a question will get no answer. */
  refuse(id: string, reason: Error): void;
  cancel(): void;
  /** Leaves the run waiting, and gives the `requestState` with which its caller finds it again. */
  park(): string;
}

/** The runs that one request of one caller may stand for. */
export interface Runs<Result> {
  start(): Run<Result>;
  /** The run that was parked for this very caller and request, if there is one. */
  resume(state: string): Run<Result> | undefined | Promise<Run<Result> | undefined>;
}
