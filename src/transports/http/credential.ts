/** A connection's own headers for one request, with names in lower case. */
export type OwnHeaders = Readonly<Record<string, string>>;

/** Headers that differ with each request and say nothing of the user. Any other may be a credential. */
const PER_REQUEST =
  /^(traceparent|tracestate|baggage|b3|x-b3-.*|sentry-trace|newrelic|x-datadog-.*|x-cloud-trace-context|dpop|(\w+-)*(idempotency-key|date|timestamp|nonce|(request|correlation|trace|span)-?id))$/;

/** The names and values of the headers that may say who is asking, in one order. */
export function credentialIn(headers: OwnHeaders): [name: string, value: string][] {
  return Object.entries(headers)
    .filter(([name]) => !PER_REQUEST.test(name))
    .sort(([a], [b]) => (a < b ? -1 : 1));
}
