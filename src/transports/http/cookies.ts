import type { Secrets } from '../../model/secrets.js';

/** Cookies by the rules of HTTP. */
export interface CookieJar {
  /** Takes a `Set-Cookie` header, and gives the value that it has kept. */
  take(setCookie: string, url: URL): string | undefined;
  headerFor(url: URL): string;
}

/** One connection's cookies, across its sessions. Few servers set any, so the jar is loaded for the first. */
export class Cookies {
  #jar: CookieJar | undefined;
  #signInId: string | undefined;

  constructor(private readonly newJar: () => Promise<CookieJar>) {}

  async take(setCookies: readonly string[], url: URL, secrets: Secrets): Promise<void> {
    const made = this.#jar ?? (await this.newJar());
    const jar = (this.#jar ??= made);
    // Not by the name "cookie", which would mask a balancer's `lane=east` in every message.
    for (const each of setCookies) secrets.note('', jar.take(each, url) ?? '');
  }

  /** The `Cookie` header of a request. The user's own cookies win over the server's. */
  headerFor(url: URL, own: string | undefined): string | undefined {
    const kept = this.#jar?.headerFor(url);
    if (!kept || !own) return kept || own;
    const nameOf = (pair: string) => pair.split('=')[0]?.trim();
    const taken = new Set(own.split(';').map(nameOf));
    return [own, ...kept.split('; ').filter((pair) => !taken.has(nameOf(pair)))].join('; ');
  }

  /** Drops the cookies of any other sign-in. */
  belongTo(signInId: string | undefined): void {
    if (this.#signInId !== undefined && signInId !== this.#signInId) this.clear();
    this.#signInId = signInId;
  }

  clear(): void {
    this.#jar = undefined;
  }
}
