/** The query of a callback, which may be given as text: a URL, a path or the query itself. */
export function queryOf(callback: URLSearchParams | string): URLSearchParams {
  return typeof callback === 'string'
    ? new URLSearchParams(callback.trim().replace(/^[^?=]*\?|#.*/g, ''))
    : new URLSearchParams(callback);
}
