import { CLIENT_CAPABILITIES_META_KEY } from '@modelcontextprotocol/server';
import { combineLatest, isObservable, map, of, ReplaySubject } from 'rxjs';
import { isRecord } from '../../data/values.js';
import { askCaller } from '../../durable/askCaller.js';
import { onElicitation, onSampling } from '../../index.js';
import type { ConnectionMap, LiveConnections } from '../../index.js';

type Kind = 'elicitation' | 'sampling';

/** The capabilities in a legacy host's handshake, or in any request of a modern one. */
function declaredIn(message: object): Record<string, unknown> {
  const { method, params } = message as { method?: unknown; params?: Record<string, unknown> };
  const declared =
    method === 'initialize'
      ? params?.capabilities
      : isRecord(params?._meta) && params._meta[CLIENT_CAPABILITIES_META_KEY];
  return isRecord(declared) ? declared : {};
}

/**
 * Tells the servers which questions the host can answer. A server that hears of no such capability
 * lists other tools, or goes on without asking, as it would on a direct connection.
 */
export class HostQuestions {
  readonly #handlers = { elicitation: onElicitation(askCaller), sampling: onSampling(askCaller) };
  readonly #kinds = new Set<Kind>();
  readonly #changed = new ReplaySubject<void>(1);
  #isKnown = false;

  /** Notes what a message declares. A kind that is declared only later connects the servers anew. */
  hear(message: object): void {
    const declared = declaredIn(message);
    this.#add((['elicitation', 'sampling'] as const).filter((kind) => declared[kind]));
  }

  /** For many hosts, which share the servers' sessions. */
  expectAll(): void {
    this.#add(['elicitation', 'sampling']);
  }

  /** The connections with a handler for each kind, from when the host is known. */
  addTo(connections: ConnectionMap | LiveConnections): LiveConnections {
    const live: LiveConnections = isObservable(connections) ? connections : of(connections);
    const withHandlers = ([configs]: [ConnectionMap, void]) => {
      const handlers = [...this.#kinds].map((kind) => this.#handlers[kind]);
      return Object.fromEntries(
        Object.entries(configs).map(([name, config]) => [name, { ...config, handlers }]),
      );
    };
    const connections$ = combineLatest([live, this.#changed]).pipe(map(withHandlers));
    return Object.assign(connections$, { warnings$: live.warnings$ });
  }

  #add(kinds: readonly Kind[]): void {
    if (this.#isKnown && kinds.every((kind) => this.#kinds.has(kind))) return;
    this.#isKnown = true;
    for (const kind of kinds) this.#kinds.add(kind);
    this.#changed.next();
  }
}
