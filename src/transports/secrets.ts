import { isRecord } from '../core/values.js';

const SECRET_NAME = /auth|token|secret|passw|key|cookie|credential/i;
const MAX_RECENT = 256;

/** The header, env and query values of a connection, which no error or event may show. */
export class Secrets {
  readonly #fixed = new Set<string>();
  readonly #recent = new Set<string>();
  #longestFirst: readonly string[] | undefined;

  /** Takes the values of the connection's config, by name. */
  constructor(entries: Iterable<readonly [string, string | undefined]>) {
    for (const [name, value] of entries) this.#add(this.#fixed, name, value);
  }

  /** Adds a value that was made for one request. Only the latest are kept. */
  note(name: string, value: string): void {
    if (this.#recent.has(value)) return;
    this.#add(this.#recent, name, value);
    for (const oldest of this.#recent) {
      if (this.#recent.size <= MAX_RECENT) break;
      this.#recent.delete(oldest);
    }
  }

  /** The text with each secret masked. */
  redact(text: string): string {
    this.#longestFirst ??= [...this.#fixed, ...this.#recent].sort((a, b) => b.length - a.length);
    return this.#longestFirst.reduce((rest, secret) => rest.replaceAll(secret, '***'), text);
  }

  /** JSON data with each secret masked. */
  redactData(data: unknown): unknown {
    if (this.#fixed.size + this.#recent.size === 0) return data;
    if (typeof data === 'string') return this.redact(data);
    if (Array.isArray(data)) return data.map((item) => this.redactData(item));
    if (!isRecord(data)) return data;
    return Object.fromEntries(
      Object.entries(data).map(([key, value]) => [key, this.redactData(value)]),
    );
  }

  #add(secrets: Set<string>, name: string, value = ''): void {
    // Masking values as short as `1` or `info` would garble every message and protect nothing.
    const shortest = SECRET_NAME.test(name) ? 4 : 8;
    if (value.length < shortest) return;
    // A server may quote one line of a value, a token without its scheme, or an escaped form.
    const inQuery = new URLSearchParams({ v: value }).toString().slice(2);
    const escaped = [inQuery, inQuery.replaceAll('+', '%20'), JSON.stringify(value).slice(1, -1)];
    for (const form of [
      value,
      ...value.split('\n'),
      value.replace(/^(?:Bearer|Basic|DPoP) /i, ''),
      ...escaped,
    ]) {
      if (form.length >= shortest) secrets.add(form);
    }
    this.#longestFirst = undefined;
  }
}
