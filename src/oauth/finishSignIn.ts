import {
  exchangeAuthorization,
  validateAuthorizationResponseIssuer,
} from '@modelcontextprotocol/client';
import { excerpt } from '../data/text.js';
import { isLive, openSignIn } from './beginSignIn.js';
import { Outage, SignInNeeded } from './errors.js';
import type { Grant, OpenSignIn } from './formats.js';
import { issuerOfCallback, resourceFor } from './providers.js';
import { checkClientIssuer } from './secretIssuer.js';
import { isClientRefusal, requestTokens } from './tokenRequest.js';
import type { Turn } from './turn.js';

/** Far more than a state of ours has. A longer one is not worth a look in the storage. */
const MAX_STATE_LENGTH = 100;
/** What servers answer to a `prompt=consent` that they do not allow. `access_denied` is the user's own word. */
const ABOUT_CONSENT = /^(?:consent_required|interaction_required|invalid_request)$/;

/** The open sign-in that a callback belongs to. Throws if there is none, or if another server has sent it. */
export async function signInOf(query: URLSearchParams, { records }: Turn): Promise<OpenSignIn> {
  const state = query.get('state');
  if (!state) throw new Error('the callback has no state. Pass its whole query to finishAuth().');
  const signIn = state.length > MAX_STATE_LENGTH ? undefined : await records.signIn(state);
  if (!signIn)
    throw new Error('the callback is of no open sign-in of this user here, or was used before.');
  if (!isLive(signIn)) throw new Error('the sign-in took over ten minutes. Start it again.');
  const { server } = signIn;
  const iss = query.get('iss') ?? undefined;
  validateAuthorizationResponseIssuer({
    iss,
    expectedIssuer: issuerOfCallback(server, iss),
    issParameterSupported: server.metadata?.authorization_response_iss_parameter_supported === true,
  });
  return signIn;
}

/** Exchanges a code for tokens. */
async function redeem(authorizationCode: string, signIn: OpenSignIn, turn: Turn): Promise<Grant> {
  const { server, client, codeVerifier, redirectUrl, scope } = signIn;
  const { settings, records } = turn;
  await checkClientIssuer(server, await records.grant(), settings, records.values);
  const { tokens, dpopKey } = await requestTokens(signIn, turn, (shared) =>
    exchangeAuthorization(server.url, {
      ...shared,
      // The callback's own has been checked.
      iss: server.metadata?.issuer,
      resource: resourceFor(server, scope, settings),
      redirectUri: redirectUrl,
      authorizationCode,
      codeVerifier,
    }),
  );
  const id = crypto.randomUUID();
  const scopes = { scope: tokens.scope ?? scope, requestedScope: scope };
  return { id, signInId: id, server, client, confirmedAt: Date.now(), tokens, ...scopes, dpopKey };
}

/** The error for a callback without a code. If our own `prompt=consent` may be the cause, it has a page without that. */
async function withoutCode(query: URLSearchParams, signIn: OpenSignIn, turn: Turn): Promise<Error> {
  const prompt = new URL(signIn.authorizationUrl).searchParams.get('prompt');
  const isOurs = prompt === 'consent' && turn.settings.authorizationParams?.prompt === undefined;
  if (isOurs && ABOUT_CONSENT.test(query.get('error') ?? '')) {
    const again = await openSignIn({ ...signIn, skipsConsent: true }, turn);
    return new SignInNeeded(again.authorizationUrl);
  }
  const said = [query.get('error'), query.get('error_description')].filter(Boolean).join(': ');
  return new Error(`the sign-in ended without a code: ${JSON.stringify(excerpt(said))}.`);
}

/** Takes a callback, and stores the tokens that it leads to. */
export async function finishSignIn(query: URLSearchParams, turn: Turn): Promise<void> {
  const { records, requests } = turn;
  const signIn = await signInOf(query, turn);
  try {
    const code = query.get('code');
    if (!code) throw await withoutCode(query, signIn, turn);
    await records.setGrant(await redeem(code, signIn, turn));
  } catch (error) {
    // A code that met an outage may still be good.
    requests.throwIfFailed();
    if (error instanceof Outage) throw error;
    await records.deleteSignIns([signIn]);
    if (!isClientRefusal(error)) await records.setSpareClient(signIn);
    throw error;
  }
  await records.deleteSignIns([signIn, ...(await records.signIns())]);
  await records.setSpareClient(undefined);
}
