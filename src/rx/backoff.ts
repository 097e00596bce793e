/** The wait after this many failures in a row: `firstMs` after one, and then doubling up to `maxMs`. */
export function backoffMs(failures: number, firstMs: number, maxMs = Infinity): number {
  // The bound on the exponent keeps `0 * Infinity` out.
  return Math.min(firstMs * 2 ** Math.min(failures - 1, 64), maxMs);
}
