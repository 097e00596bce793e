import type { Observable } from 'rxjs';

/** The async handle behind each sync one, as far as the helpers that take either need it. */
export const asyncTwins = new WeakMap<object, { readonly roots$: Observable<unknown> }>();
