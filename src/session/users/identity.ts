import { memoize } from '../../data/memoize.js';
import { isPlain } from '../../data/values.js';
import type { ToolContext } from '../../model/tool.js';
import { credentialIn, type OwnHeaders } from '../../transports/http/credential.js';

/** Whose request it is, as far as its headers tell. */
export interface Identity {
  /** Requests with the same key may share a session. */
  readonly key: string;
  /** The headers that all of those have. */
  readonly steady: OwnHeaders;
  /** Set where no later request can have this key. */
  readonly isSingleUse?: boolean;
}

const CREDENTIAL_NAME = /auth|token|secret|passw|key|cookie|credential|jwt/;
const USER_NAME = /user|account|tenant|subject|principal|identity|session|assert|sign|behalf/;

/** Makes the function that gives equal texts only for equal plain data. Any other object equals only itself. */
export function fingerprinter(): (value: unknown) => string {
  let count = 0;
  const idOf = memoize<object, string>(() => `#${++count}`);
  const print = (value: unknown, seen: Set<unknown>): string => {
    if (Object(value) !== value) return JSON.stringify([typeof value, String(value)]);
    if (seen.has(value) || !(isPlain(value) || Array.isArray(value))) return idOf(value as object);
    seen.add(value);
    const members = Object.entries(value).map(
      ([name, each]) => JSON.stringify(name) + print(each, seen),
    );
    return `{${members.sort().join()}}`;
  };
  return (value) => print(value, new Set());
}

/** The identity of headers that are the same each time, tracing aside. */
export function identityOf(headers: OwnHeaders): Identity {
  const credential = credentialIn(headers);
  return { key: JSON.stringify(credential), steady: Object.fromEntries(credential) };
}

/**
 * The identity of a request for which the `headers` function has been asked twice.
 *
 * @remarks
 * A header that differs between the two, such as a token that is made for each request, cannot tell
 * users apart. The context then stands in for it, but only where the user is known to be in the context
 * or in another header. Otherwise the function may have its user from anywhere, and nothing is shared.
 */
export function identityOfBoth(
  [first, second]: readonly [OwnHeaders, OwnHeaders],
  context: ToolContext | undefined,
  fingerprint: (value: unknown) => string,
): Identity {
  const all = credentialIn(first);
  const steady = all.filter(([name, value]) => second[name] === value);
  const changing = all.filter((header) => !steady.includes(header));
  if (changing.length === 0) return identityOf(first);
  const isUserInSteady =
    steady.some(([name]) => CREDENTIAL_NAME.test(name)) &&
    !changing.some(([name]) => CREDENTIAL_NAME.test(name) || USER_NAME.test(name));
  const shared = { steady: Object.fromEntries(steady) };
  return context?.exchange !== undefined || isUserInSteady
    ? { ...shared, key: JSON.stringify(steady) + fingerprint(context) }
    : { ...shared, key: JSON.stringify(all), isSingleUse: true };
}
