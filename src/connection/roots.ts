import type { Root } from '@modelcontextprotocol/client';
import { BehaviorSubject, distinctUntilChanged, skip, type Observable } from 'rxjs';
import type { Subscription } from 'rxjs';
import { messageOf } from '../model/errors.js';
import { sameData } from '../data/values.js';
import { isolated } from '../rx/changeQueue.js';

/** The roots that one server is given. They are empty until their source has emitted. */
export class Roots {
  readonly #list = new BehaviorSubject<readonly Root[]>([]);
  #source: Subscription | undefined;

  constructor(private readonly warn: (message: string) => void) {}

  get list$(): Observable<readonly Root[]> {
    return this.#list.pipe(distinctUntilChanged(sameData));
  }

  get changes$(): Observable<unknown> {
    return this.list$.pipe(skip(1));
  }

  /** Takes the roots from this source from now on. If it fails, the last ones stay. */
  follow(source$: Observable<readonly Root[]> | undefined): void {
    this.#source?.unsubscribe();
    this.set([]);
    this.#source = source$?.subscribe({
      next: (roots) => this.set(roots),
      error: (error: unknown) =>
        this.warn(`The roots stay as they are, because their source failed: ${messageOf(error)}`),
    });
  }

  set(roots: readonly Root[]): void {
    this.#list.next(Object.freeze([...roots]));
  }

  close(): void {
    isolated(() => this.#source?.unsubscribe());
    this.#list.complete();
  }
}
