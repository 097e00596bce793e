import type { Observable } from 'rxjs';
import type { ToolSource } from '../index.js';
import type { OwnCallOptions } from '../model/ownCalls.js';
import type { DurableCall, DurableCalls, RunOptions } from './types.js';

/** The options with which chats, adapters and the gateway run a durable call. */
export type OwnRunOptions = RunOptions &
  Pick<OwnCallOptions, 'meant' | 'toolCallId' | 'timeoutMs' | 'maxCallMs'>;

/** What rxmcp's other entry points need of durable calls. This file loads none of their code. */
export interface DurableInsides {
  readonly calls: DurableCalls;
  readonly source: ToolSource;
  readonly key: string;
  run(name: string, args: object, options: OwnRunOptions): Observable<DurableCall>;
  /**
   * Emits the questions for which a framework has paused its run, in order, after adding one if it is given.
   * A replay gets its answers by position, so it has to pause for the same ones.
   */
  pauses(id: string, add?: string): Observable<readonly string[]>;
}

/** The key under which both facades have their insides. */
export const INSIDES = Symbol('durable');

/** The insides of durable calls of either facade. Anything else has none. */
export function durableInsides(value: unknown): DurableInsides | undefined {
  return (Object(value) as { [INSIDES]?: DurableInsides })[INSIDES];
}

/** Whether a call will not change any more. */
export const hasEnded = ({ state }: DurableCall): boolean =>
  state !== 'running' && state !== 'waiting';
