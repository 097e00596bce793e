import type { RequestOptions } from './tool.js';

// What the outer layers of a request tell its connection. Symbols pass through interceptors that
// spread the options, and show in no type that users see.

/** How much of the request's own `timeoutMs` went on waiting for the catalog. */
export const WAITED_MS = Symbol('waitedMs');

/** Runs work in the caller's async context, so that the span of a request that had to wait keeps its parent. */
export const IN_CONTEXT = Symbol('inContext');

/** A request's options, with what they carry. */
export interface CarriedOptions extends RequestOptions {
  readonly [WAITED_MS]?: number;
  readonly [IN_CONTEXT]?: <T>(work: () => T) => T;
}
