import type { Secrets } from '../../model/secrets.js';
import type { Authorization } from './auth.js';
import { credentialIn, type OwnHeaders } from './credential.js';

/** Cookies by the rules of HTTP. */
export interface CookieJar {
  /** Takes a `Set-Cookie` header, and gives the value that it has kept. */
  take(setCookie: string, url: URL): string | undefined;
  headerFor(url: URL): string;
}

/** Whom a request is from: the connection's own headers for it, and its token. */
export interface Sender {
  readonly own: OwnHeaders | undefined;
  readonly token: Authorization | undefined;
  /** Given in a user's own session, where it stands for the headers. */
  readonly credential: string | undefined;
}

const MAX_JARS = 1000;

/** The same for all requests of one credential. A sign-in of `oauth()` stays the same through its refreshes. */
function credentialOf({ own = {}, token, credential }: Sender): string {
  return JSON.stringify([token?.accountId, credential ?? credentialIn(own)]);
}

/**
 * One connection's cookies, across its sessions, with a jar for each credential. Few servers set
 * any, so the code of a jar is loaded for the first.
 */
export class Cookies {
  /** The one that was used longest ago is first. */
  readonly #jars = new Map<string, CookieJar>();

  constructor(private readonly newJar: () => Promise<CookieJar>) {}

  async take(setCookies: readonly string[], url: URL, sender: Sender, secrets: Secrets) {
    const credential = credentialOf(sender);
    const made = this.#jars.get(credential) ?? (await this.newJar());
    const jar = this.#jars.get(credential) ?? made;
    this.#keep(credential, jar);
    // Not by the name "cookie", which would mask a balancer's `lane=east` in every message.
    for (const each of setCookies) secrets.note('', jar.take(each, url) ?? '');
  }

  /** The `Cookie` header of a request. The user's own cookies win over the server's. */
  headerFor(url: URL, sender: Sender): string | undefined {
    const own = sender.own?.cookie;
    if (this.#jars.size === 0) return own;
    const credential = credentialOf(sender);
    const jar = this.#jars.get(credential);
    if (jar) this.#keep(credential, jar);
    const kept = jar?.headerFor(url);
    if (!kept || !own) return kept || own;
    const nameOf = (pair: string) => pair.split('=')[0]?.trim();
    const taken = new Set(own.split(';').map(nameOf));
    return [own, ...kept.split('; ').filter((pair) => !taken.has(nameOf(pair)))].join('; ');
  }

  clear(): void {
    this.#jars.clear();
  }

  #keep(credential: string, jar: CookieJar): void {
    this.#jars.delete(credential);
    this.#jars.set(credential, jar);
    if (this.#jars.size > MAX_JARS) this.#jars.delete(this.#jars.keys().next().value!);
  }
}
