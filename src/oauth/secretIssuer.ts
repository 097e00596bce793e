import { storageKey } from '../model/storage.js';
import { ISSUER, type AuthServer, type Grant } from './formats.js';
import { issuerOf, unexpectedIssuer } from './issuers.js';
import type { Settings } from './options.js';
import type { StoredValues } from './storedValues.js';

/** It has no user's `key` in it: one user's sign-in must protect the secret in the next user's. */
const keyOf = ({ clientId = '' }: Settings) => storageKey('oauth-issuer', clientId);

/**
 * Notes the issuer that the client secret goes to, unless the storage has one for that client id.
 * It takes a lock, so it runs before the lock of a user's records is taken.
 *
 * @param find - Gives the authorization server, or nothing if that is not yet known.
 */
export async function bindSecret(
  settings: Settings,
  values: StoredValues,
  find: () => Promise<AuthServer | undefined>,
): Promise<void> {
  const key = keyOf(settings);
  if (!settings.clientSecret || (await values.read(ISSUER, key))) return;
  const server = await find();
  if (!server) return;
  await values.lock(key, async () => {
    if (!(await values.read(ISSUER, key))) await values.write(ISSUER, key, issuerOf(server));
  });
}

/** The server of a grant that was given to the client of the options. */
export const serverOfOwn = (grant: Grant | undefined, { clientId }: Settings) =>
  grant && grant.client.client_id === clientId ? grant.server : undefined;

/** Throws unless the client of the options belongs at this server. It must not follow an MCP server that starts to name another. */
export async function checkClientIssuer(
  server: AuthServer,
  grant: Grant | undefined,
  settings: Settings,
  values: StoredValues,
): Promise<void> {
  // Discovery has checked that one.
  if (settings.expectedIssuer) return;
  const used = serverOfOwn(grant, settings);
  const bound = used
    ? issuerOf(used)
    : settings.clientSecret && (await values.read(ISSUER, keyOf(settings)));
  if (!bound || bound === issuerOf(server)) return;
  const advice = ' The clientId was first used there. If it belongs at both, give expectedIssuer.';
  throw unexpectedIssuer(server, bound, advice);
}
