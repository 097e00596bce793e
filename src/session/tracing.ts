import type { RequestId } from '@modelcontextprotocol/client';
import { context, metrics, propagation, SpanKind, SpanStatusCode, trace } from '@opentelemetry/api';
import type { Attributes, Context } from '@opentelemetry/api';
import { defer, Observable, tap, type MonoTypeOperatorFunction } from 'rxjs';
import { hasCode, McpClientError, messageOf } from '../model/errors.js';
import { memoize } from '../data/memoize.js';
import type { Caller } from '../model/session.js';
import { excerpt } from '../data/text.js';
import { defined, isRecord } from '../data/values.js';
import type { Fields } from './fields.js';
import { ServerError } from './faults.js';
import type { Asked } from './readReply.js';
import type { Address } from '../transports/address.js';
import type { Link } from '../transports/link.js';

// Names and attributes follow OpenTelemetry's semantic conventions for MCP.

const SCOPE = 'rxmcp';
const BUCKETS_S = [0.01, 0.02, 0.05, 0.1, 0.2, 0.5, 1, 2, 5, 10, 30, 60, 120, 300];
const ANSWERED = new Set(['ping', 'roots/list', 'sampling/createMessage', 'elicitation/create']);

interface Traced extends Asked {
  readonly id: RequestId;
}

const durationsOf = memoize((provider: ReturnType<typeof metrics.getMeterProvider>) => {
  const histogram = (side: string) =>
    provider.getMeter(SCOPE).createHistogram(`mcp.${side}.operation.duration`, {
      unit: 's',
      advice: { explicitBucketBoundaries: BUCKETS_S },
    });
  return { [SpanKind.CLIENT]: histogram('client'), [SpanKind.SERVER]: histogram('server') };
});

const textIn = (value: unknown) => (typeof value === 'string' ? excerpt(value, 1000) : undefined);

/** The trace context in a message's `_meta`, under the active one. */
function parentOf({ params }: Asked): Context {
  const meta = isRecord(params?._meta) ? params._meta : {};
  const texts = Object.entries(meta).filter(([, value]) => typeof value === 'string');
  return propagation.extract(context.active(), Object.fromEntries(texts));
}

function failureOf(error: unknown): { attributes: Attributes; message?: string } {
  const reply = error instanceof McpClientError ? error.cause : error;
  if (!(reply instanceof ServerError)) {
    const type = error instanceof McpClientError ? error.code : '_OTHER';
    return { attributes: { 'error.type': type }, message: messageOf(error) };
  }
  const code = String(reply.code);
  const attributes = { 'error.type': code, 'rpc.response.status_code': code };
  return { attributes, message: reply.message };
}

/** What tells one server's spans from another's. Nothing is known of a transport of the user's. */
function serverAttributes({ url, command }: Address): Attributes {
  if (url === undefined) return command === undefined ? {} : { 'network.transport': 'pipe' };
  const { hostname, port, protocol } = new URL(url);
  return {
    'network.transport': 'tcp',
    'network.protocol.name': protocol.startsWith('ws') ? 'websocket' : 'http',
    'server.address': hostname.replace(/^\[|\]$/g, ''),
    'server.port': Number(port || (protocol.endsWith('s:') && protocol !== 'ws:' ? 443 : 80)),
  };
}

/** Gives each request of one session, in either direction, a span and a duration. */
export class Tracer {
  protocolVersion: string | undefined;
  readonly #server: Attributes;

  /** @param link - Knows the session's id, once it has one. */
  constructor(
    address: Address,
    private readonly link: Pick<Link, 'sessionId'>,
  ) {
    this.#server = serverAttributes(address);
  }

  /** Sends a request under a span of its own, with that span's context in its `_meta`. */
  sent(request: Traced, caller: Caller | undefined, send: (params?: Fields) => Observable<Fields>) {
    const parent = caller ? caller.inContext(() => parentOf(request)) : parentOf(request);
    return this.#span(request, SpanKind.CLIENT, parent, (own) => {
      const { params } = request;
      const carrier = {};
      propagation.inject(own, carrier);
      const hasContext = Object.keys(carrier).length > 0;
      return send(
        hasContext ? { ...params, _meta: { ...(params?._meta as Fields), ...carrier } } : params,
      );
    });
  }

  /** Answers a server's request under a span of its own. */
  received<T extends object>(request: Traced): MonoTypeOperatorFunction<T> {
    const known = ANSWERED.has(request.method) ? request : { ...request, method: '_OTHER' };
    return (answer$) =>
      defer(() => this.#span(known, SpanKind.SERVER, parentOf(request), () => answer$));
  }

  #span<T extends object>(
    { id, method, params }: Traced,
    kind: SpanKind.CLIENT | SpanKind.SERVER,
    parent: Context,
    work: (own: Context) => Observable<T>,
  ): Observable<T> {
    const isCall = method === 'tools/call';
    const target = isCall || method === 'prompts/get' ? textIn(params?.name) : undefined;
    const labels: Attributes = defined({
      ...this.#server,
      'mcp.method.name': method,
      'mcp.protocol.version': this.protocolVersion,
      'gen_ai.operation.name': isCall ? 'execute_tool' : undefined,
      [isCall ? 'gen_ai.tool.name' : 'gen_ai.prompt.name']: target,
    });
    const details = defined({
      'jsonrpc.request.id': String(id),
      'mcp.session.id': this.link.sessionId,
      'mcp.resource.uri': textIn(params?.uri),
    });
    const name = target === undefined ? method : `${method} ${target}`;
    const span = trace
      .getTracer(SCOPE)
      .startSpan(name, { kind, attributes: { ...labels, ...details } }, parent);
    const own = trace.setSpan(parent, span);
    const began = performance.now();
    let isEnded = false;

    const end = (failure?: ReturnType<typeof failureOf>) => {
      if (isEnded) return;
      isEnded = true;
      if (failure) span.setStatus({ code: SpanStatusCode.ERROR, message: failure.message });
      span.setAttributes(failure?.attributes ?? {}).end();
      const seconds = (performance.now() - began) / 1000;
      durationsOf(metrics.getMeterProvider())[kind].record(seconds, {
        ...labels,
        ...failure?.attributes,
      });
    };
    const failedAs = (type: string) => ({ attributes: { 'error.type': type } });
    const work$ = new Observable<T>((subscriber) =>
      context.with(own, () => work(own).subscribe(subscriber)),
    );
    return work$.pipe(
      tap({
        next: (result) =>
          end(isCall && (result as Fields).isError ? failedAs('tool_error') : undefined),
        // A legacy server's refusal of the probe is how its version is found, and no failure.
        error: (error: unknown) =>
          end(
            method === 'server/discover' && hasCode(error, 'protocol') && !this.protocolVersion
              ? undefined
              : failureOf(error),
          ),
        finalize: () => end(failedAs('cancelled')),
      }),
    );
  }
}
