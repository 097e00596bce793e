import { concatMap, concatWith, defer, type OperatorFunction } from 'rxjs';
import type { ModelEvent } from './model.js';

/** Reads one reply piece by piece, and may hold pieces back until it knows what they are. */
export interface Reader<T> {
  read(piece: T): ModelEvent[];
  /** Gives up what is still held. */
  end(): ModelEvent[];
}

/** Runs each subscription through a reader of its own. */
export function readWith<T>(create: () => Reader<T>): OperatorFunction<T, ModelEvent> {
  return (source) =>
    defer(() => {
      const reader = create();
      return source.pipe(
        concatMap((piece) => reader.read(piece)),
        concatWith(defer(() => reader.end())),
      );
    });
}

/** A delta, unless it is empty. */
export function delta(type: 'text' | 'reasoning', text: string | null | undefined): ModelEvent[] {
  return text ? [{ type, text }] : [];
}
