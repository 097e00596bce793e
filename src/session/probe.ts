import {
  METHOD_NOT_FOUND,
  type JSONRPCMessage,
  type JSONRPCRequest,
  type RequestId,
} from '@modelcontextprotocol/client';
import { hasCode } from '../core/errors.js';
import { Fault } from '../core/fault.js';
import { isRecord } from '../core/values.js';
import type { Link } from '../transports/link.js';

const PING_AFTER_MS = 400;
const PING_ID = 'probe-ping';

/**
 * Watches over the SDK's `server/discover` probe, which tells the eras apart, so that a legacy server
 * which mishandles it still connects, soon, and in the same process.
 *
 * @remarks
 * Silence may mean a server that is still starting or one that ignores the probe. A `ping` sent after
 * it settles that: only the second kind answers the ping first. If nothing at all comes within
 * `patienceMs`, the legacy handshake goes ahead, and {@link lateYes} tells if that was a mistake.
 */
export class Probe {
  /** Whether a probe has reached the server. */
  delivered = false;
  /** Whether that probe has had no reply. */
  ignored = false;
  /** Whether the server declared itself modern after the legacy handshake had gone ahead. */
  lateYes = false;
  #id: RequestId | undefined;
  #waiting = false;
  readonly #timers: ReturnType<typeof setTimeout>[] = [];

  constructor(
    private readonly patienceMs: number,
    private readonly tellSdk: (message: JSONRPCMessage) => void,
  ) {}

  /** Sends the probe. A server that chokes on it is taken for legacy; one that is down or refuses us is not. */
  async send(request: JSONRPCRequest, link: Link): Promise<void> {
    this.stop();
    this.#id = request.id;
    this.delivered = this.ignored = true;
    const ping = () =>
      link.send({ ...request, id: PING_ID, method: 'ping' }, {}).catch(() => undefined);
    this.#waiting = true;
    this.#bePatient();
    if (!link.streamPerRequest) this.#timers.push(setTimeout(() => void ping(), PING_AFTER_MS));
    try {
      await link.send(request, {});
    } catch (error) {
      this.delivered = this.ignored = false;
      if (
        hasCode(error, 'unauthorized') ||
        hasCode(error, 'config') ||
        Fault.traitsOf(error).notRun
      )
        throw error;
      this.#assumeLegacy();
    }
  }

  /** Takes the reply if it belongs to the probe. */
  take(reply: Record<string, unknown>): boolean {
    // Some servers cannot read the probe well enough to quote its id.
    const unreadable = this.#waiting && (reply.id ?? null) === null;
    if (unreadable || (reply.id === PING_ID && 'result' in reply)) this.#assumeLegacy();
    if (this.#id === undefined || reply.id !== this.#id) return unreadable || reply.id === PING_ID;

    this.ignored = false;
    if (!this.#waiting)
      this.lateYes = isRecord(reply.result) && 'supportedVersions' in reply.result;
    else {
      this.stop();
      this.tellSdk(reply as JSONRPCMessage);
    }
    return true;
  }

  /** Time spent on a sign-in or on a 429 is not the server's silence, so the patience starts anew after it. */
  async excuse<T>(wait: Promise<T>): Promise<T> {
    if (!this.#waiting) return wait;
    this.#timers.splice(0).forEach(clearTimeout);
    return wait.finally(() => this.#waiting && this.#bePatient());
  }

  #bePatient(): void {
    this.#timers.push(setTimeout(() => this.#assumeLegacy(), this.patienceMs));
  }

  stop(): void {
    this.#waiting = false;
    this.#timers.splice(0).forEach(clearTimeout);
  }

  #assumeLegacy(): void {
    if (!this.#waiting) return;
    this.stop();
    const error = { code: METHOD_NOT_FOUND, message: 'Method not found' };
    this.tellSdk({ jsonrpc: '2.0', id: this.#id, error });
  }
}
