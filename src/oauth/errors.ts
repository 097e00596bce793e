import { McpClientError, messageOf } from '../model/errors.js';
import type { LinkHost } from '../transports/link.js';

/** Something that tokens come from is down, and so has refused nothing. */
export class Outage extends Error {}

/** The server has no OAuth, so its own refusal says more than the failed flow does. */
export class NoOAuth extends Error {}

/** Only the user can get a token. */
export class SignInNeeded extends Error {
  /** The URL is left out where the provider has taken the user there itself. */
  constructor(readonly authorizationUrl?: string) {
    const where = authorizationUrl ? ' at the authorizationUrl of its status' : '';
    super(`the user has to sign in${where}. Then pass the callback to finishAuth().`);
  }
}

/** The fault for what a provider threw. If it ends the session, the host is told. */
export function toFault(cause: unknown, host: LinkHost, endsSession: boolean): McpClientError {
  if (cause instanceof McpClientError) return cause;
  // A provider's own `fetch` fails with a TypeError.
  const down = cause instanceof Outage || cause instanceof TypeError;
  const text = `${down ? 'cannot get a token' : 'is not authorized'}: ${messageOf(cause)}`;
  const authorizationUrl = cause instanceof SignInNeeded ? cause.authorizationUrl : undefined;
  const fault = down
    ? host.fault('connect', text, { cause, notRun: endsSession })
    : host.fault('unauthorized', text, { cause, permanent: true, authorizationUrl });
  if (endsSession) host.stale(fault);
  return fault;
}
