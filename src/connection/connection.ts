import type { InitializeResult, LoggingLevel, Tool } from '@modelcontextprotocol/client';
import { BehaviorSubject, defer, first, takeUntil, tap, type MonoTypeOperatorFunction } from 'rxjs';
import type { Observable } from 'rxjs';
import { hasCode, type McpClientError } from '../model/errors.js';
import type { McpEvent } from '../model/events.js';
import { Fault } from '../model/fault.js';
import type { ConnectionInfo } from '../model/tool.js';
import { excerpt } from '../data/text.js';
import { addIfNew, sameData } from '../data/values.js';
import { Activity } from './activity.js';
import type { ListContext } from './fetchList.js';
import { limitNames } from './limitNames.js';
import { Roots } from './roots.js';
import type { Setup } from './setup.js';
import { signInWatch } from './signInWatch.js';
import { tieToServer, type ServerBehind } from '../model/serverBehind.js';
import type { ChangeQueue } from '../rx/changeQueue.js';
import { ConnectionState } from './connectionState.js';
import { OpenRequest } from './openRequest.js';
import { SentRequests } from './sentRequests.js';
import type { Snapshot, Transition } from './snapshot.js';

const MAX_WARNING_LENGTH = 2000;
const MAX_REMEMBERED_WARNINGS = 1000;

/** What a connection needs of its client. */
export interface ConnectionOwner {
  readonly queue: ChangeQueue;
  readonly emit: (event: McpEvent) => void;
  /** In config order. */
  readonly connections: ReadonlyMap<string, unknown>;
  /** Gives the transitions from a start until the connection sleeps or has failed for good. */
  keepConnected(connection: Connection): Observable<Transition>;
}

/** One server over time: its sessions come and go, and its state stays. */
export class Connection implements ListContext, ServerBehind {
  /** Reports a problem, as an event and in the status. */
  readonly warn = (text: string): void => {
    const message = excerpt(this.setup.secrets.redact(text), MAX_WARNING_LENGTH);
    this.#state.take({ type: 'warn', message });
    this.emit({ type: 'warning', connection: this.name, message });
  };

  readonly activity = new Activity();
  readonly sent = new SentRequests();
  readonly roots = new Roots(this.warn);
  readonly limitNames = limitNames((message) => this.warnOnce(message));
  /** See {@link signInWatch}. */
  readonly lookForSignIn = signInWatch(this);
  /** The level that each new session is given. */
  logLevel: LoggingLevel | undefined;

  readonly queue: ChangeQueue;
  readonly emit: (event: McpEvent) => void;
  readonly #state: ConnectionState;
  readonly #info = new BehaviorSubject<ConnectionInfo | undefined>(undefined);
  #warned: Set<string> | undefined;

  constructor(
    readonly name: string,
    public setup: Setup,
    private readonly owner: ConnectionOwner,
  ) {
    this.queue = owner.queue;
    this.emit = owner.emit;
    this.#state = new ConnectionState(owner.queue);
    this.#adopt(setup);
  }

  get snapshot(): Snapshot {
    return this.#state.snapshots.value;
  }

  /** Replays, and completes after the state `closed`. */
  get snapshot$(): Observable<Snapshot> {
    return this.#state.snapshots;
  }

  get client(): object {
    return this.owner;
  }

  get signInId(): string | undefined {
    return this.snapshot.signInId;
  }

  get hasListedOnce(): boolean {
    return this.snapshot.listings <= 1;
  }

  get configOrder(): readonly string[] {
    return [...this.owner.connections.keys()];
  }

  /** The latest handshake. */
  get info(): ConnectionInfo | undefined {
    return this.#info.value;
  }

  /** Emits the latest handshake once there is one. A server may speak before we have taken in its first. */
  get firstInfo$(): Observable<ConnectionInfo> {
    return this.#info.pipe(first(Boolean));
  }

  /** Connects, if the connection is unstarted or asleep. */
  wake(): void {
    if (this.#state.isAsleep) this.restart();
  }

  /** Connects anew, from any state but `closed`. */
  restart(): void {
    this.#state.start(defer(() => this.owner.keepConnected(this)));
  }

  /** Takes a changed config, and connects with it unless the connection is unstarted. */
  configure(setup: Setup): void {
    this.setup = setup;
    this.#adopt(setup);
    if (this.#state.isAsleep && !this.snapshot.isListed) return;
    if (this.#state.isAsleep) this.forgetTools();
    this.restart();
  }

  /** Lists what a server said earlier, unless this one has been heard from. */
  restore(initializeResult: InitializeResult, tools: readonly Tool[], signInId?: string): void {
    const { isListed, state } = this.snapshot;
    if (isListed || state === 'failed') return;
    const info = this.info ?? this.describe(initializeResult);
    this.#state.take({ type: 'restore', info, tools: Object.freeze(tools), signInId });
  }

  forgetTools(): void {
    this.#state.take({ type: 'forget' });
  }

  /** Ends the connection. Requests in flight may finish; later ones fail with `error`. */
  close(error: McpClientError): void {
    this.#state.close(error);
    this.roots.close();
  }

  /** Warns, unless this warning has been given before. */
  warnOnce(message: string): void {
    const warned = (this.#warned ??= new Set());
    if (warned.size >= MAX_REMEMBERED_WARNINGS) warned.clear();
    if (addIfNew(warned, excerpt(message, MAX_WARNING_LENGTH))) this.warn(message);
  }

  /** Learns what it can from a request that has failed. */
  noteFailure(error: unknown): void {
    const { lease } = this.snapshot;
    const { authorizationUrl } = Fault.traitsOf(error);
    if (hasCode(error, 'timeout') || hasCode(error, 'interrupted')) lease?.pingRequests$.next();
    if (authorizationUrl) this.offerSignIn(authorizationUrl);
  }

  /** Shows where the user can grant what one call lacked, while the connection goes on. */
  offerSignIn(authorizationUrl: string | undefined): void {
    if (this.snapshot.lease) this.#state.take({ type: 'sign-in', authorizationUrl });
  }

  /** The deadline of one of the connection's own requests. */
  limit<T>(what: string): MonoTypeOperatorFunction<T> {
    return (request$) =>
      defer(() => {
        const request = new OpenRequest(this, what);
        const leave = this.sent.enter(request, false);
        let wasAnswered = false;
        return request$.pipe(
          takeUntil(request.deadline.passed$),
          tap({
            next: () => (wasAnswered = true),
            error: (error: unknown) => (wasAnswered = hasCode(error, 'protocol')),
            finalize: () => leave(wasAnswered),
          }),
        );
      });
  }

  /** A handshake as tools carry it. An unchanged one keeps its identity, and with it the tools keep theirs. */
  describe(initializeResult: InitializeResult): ConnectionInfo {
    const { name, info: known, setup } = this;
    const { clientInfo, capabilities: clientCapabilities } = setup;
    const info = { name, clientInfo, clientCapabilities, initializeResult };
    if (known && sameData(known, info)) return known;
    this.#info.next(tieToServer(info, this));
    return info;
  }

  #adopt({ logLevel, roots$ }: Setup): void {
    this.logLevel = logLevel;
    this.roots.follow(roots$);
  }
}
