import type { Subscription } from 'rxjs';
import { isRecord } from '../data/values.js';

const SECRET_NAME = /auth|token|secret|passw|key|cookie|credential/i;
const MAX_RECENT = 256;
const MASK = '***';
/** No message of ours is longer, and so no text that we may have shortened. */
const MAX_MESSAGE_LENGTH = 10_000;

/** A number for the last four characters of a text, from that of the text without its last one. */
const withChar = (key: number, char: number) => ((key << 7) | (char & 127)) & 0xfffffff;

function endKey(text: string): number {
  let key = 0;
  for (let at = text.length - 4; at < text.length; at++) key = withChar(key, text.charCodeAt(at));
  return key;
}

/** How much of a secret's start has to show before it is masked. */
const HEAD_LENGTH = 8;

/** Masking values as short as `1` or `info` would garble every message and protect nothing. */
export const shortestSecret = (name: string): number => (SECRET_NAME.test(name) ? 4 : 8);

/** The ways in which a server may quote a value: one line of it, without its scheme, or escaped. */
function formsOf(name: string, value = ''): string[] {
  const shortest = shortestSecret(name);
  if (value.length < shortest) return [];
  const forms = [value, value.trim().replace(/^(?:Bearer|Basic|DPoP) /i, '')].flatMap((form) => {
    const inQuery = new URLSearchParams({ v: form }).toString().slice(2);
    const inJson = JSON.stringify(form).slice(1, -1);
    return [form, ...form.split('\n'), inQuery, inQuery.replaceAll('+', '%20'), inJson];
  });
  return [...new Set(forms)].filter((form) => form.length >= shortest);
}

interface PerRequest {
  readonly noted: Map<string, { readonly forms: readonly string[]; users: number }>;
  /** The noted values that no request in flight uses, oldest first. */
  readonly unused: Set<string>;
}

/** The header, env and query values of a connection, which no error or event may show. */
export class Secrets {
  /** The forms of the values in the connection's config. */
  readonly fixed: readonly string[];
  /** The forms of the values in its `secrets` option. */
  readonly declared: readonly string[];
  /** All forms by their last characters, each with the number of values that have it. So masking is one pass, however many there are. */
  readonly #byEnd = new Map<number, Map<string, number>>();
  /** The same forms by their first characters. */
  readonly #byHead = new Map<string, Set<string>>();
  /** Made for the first value of a request, since most connections have none. */
  #perRequest: PerRequest | undefined;

  /** Takes the values of the connection's config, by name, and its `secrets` option. */
  constructor(
    entries: readonly (readonly [string, string | undefined])[],
    declared: readonly string[] = [],
  ) {
    this.fixed = entries.flatMap(([name, value]) => formsOf(name, value));
    this.declared = declared.flatMap((value) => formsOf('secret', value));
    this.#index([...this.fixed, ...this.declared], 1);
  }

  /** Adds a value for good. */
  keep(name: string, value: string): void {
    this.#index(formsOf(name, value), 1);
  }

  /** Adds a value that was made for one request. It is kept while `request` is open, and then among the latest 256. */
  note(name: string, value: string, request?: Subscription): void {
    const tables = (this.#perRequest ??= { noted: new Map(), unused: new Set() });
    const { noted, unused }: PerRequest = tables;
    const entry = noted.get(value) ?? { forms: formsOf(name, value), users: 0 };
    if (entry.forms.length === 0) return;
    if (!noted.has(value)) {
      this.#forgetOldest(tables);
      noted.set(value, entry);
      this.#index(entry.forms, 1);
    }
    entry.users++;
    unused.delete(value);
    const release = () => {
      if (--entry.users === 0) unused.add(value);
    };
    if (request) request.add(release);
    else release();
  }

  /** The text with each secret masked. */
  redact(text: string): string {
    if (this.#byEnd.size === 0) return text;
    const masked = this.#maskWhole(text);
    return masked.length > MAX_MESSAGE_LENGTH ? masked : this.#maskHeads(masked);
  }

  /** JSON data with each secret masked, in keys too. */
  redactData(data: unknown): unknown {
    if (this.#byEnd.size === 0) return data;
    if (typeof data === 'string') return this.redact(data);
    if (typeof data === 'number' || typeof data === 'bigint')
      return this.redact(String(data)) === MASK ? MASK : data;
    if (Array.isArray(data)) return data.map((item) => this.redactData(item));
    if (!isRecord(data)) return data;
    return Object.fromEntries(
      Object.entries(data).map(([key, value]) => [this.redact(key), this.redactData(value)]),
    );
  }

  #maskWhole(text: string): string {
    const spans: [start: number, end: number][] = [];
    for (let end = 1, key = 0; end <= text.length; end++) {
      key = withChar(key, text.charCodeAt(end - 1));
      const forms = this.#byEnd.get(key);
      if (!forms) continue;
      let start = end;
      for (const form of forms.keys())
        if (text.endsWith(form, end)) start = Math.min(start, end - form.length);
      if (start === end) continue;
      // Secrets may overlap, and one may lie within another.
      while ((spans.at(-1)?.[1] ?? 0) > start) start = Math.min(start, spans.pop()?.[0] ?? start);
      spans.push([start, end]);
    }
    if (spans.length === 0) return text;
    const before = spans.map(([start], index) => text.slice(spans[index - 1]?.[1] ?? 0, start));
    return [...before, text.slice(spans.at(-1)?.[1])].join(MASK);
  }

  /** A message may quote the start of a long value, and so end in the middle of a secret. */
  #maskHeads(text: string): string {
    if (!text.includes('…')) return text;
    return text.replace(/(?<=^|…)[^…]+(?=…)/g, (part) => {
      for (let at = 0; at + HEAD_LENGTH <= part.length; at++) {
        const forms = this.#byHead.get(part.slice(at, at + HEAD_LENGTH));
        const rest = forms && part.slice(at);
        if (rest && [...forms].some((form) => form.startsWith(rest)))
          return part.slice(0, at) + MASK;
      }
      return part;
    });
  }

  #forgetOldest({ noted, unused }: PerRequest): void {
    for (const oldest of unused) {
      if (unused.size < MAX_RECENT) break;
      this.#index(noted.get(oldest)?.forms ?? [], -1);
      noted.delete(oldest);
      unused.delete(oldest);
    }
  }

  #index(forms: readonly string[], change: 1 | -1): void {
    for (const form of forms) {
      const key = endKey(form);
      const counts = this.#byEnd.get(key) ?? new Map<string, number>();
      const count = (counts.get(form) ?? 0) + change;
      if (count > 0) counts.set(form, count);
      else counts.delete(form);
      if (counts.size > 0) this.#byEnd.set(key, counts);
      else this.#byEnd.delete(key);

      const head = form.slice(0, HEAD_LENGTH);
      const alike = this.#byHead.get(head) ?? new Set<string>();
      if (count > 0) alike.add(form);
      else alike.delete(form);
      if (alike.size > 0) this.#byHead.set(head, alike);
      else this.#byHead.delete(head);
    }
  }
}
