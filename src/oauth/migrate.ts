import type { SignInTarget } from '../model/signIn.js';
import type { Settings } from './options.js';
import { Records } from './records.js';
import { bindSecret, serverOfOwn } from './secretIssuer.js';
import { StoredValues } from './storedValues.js';

/** A connection's records, as they are. */
export function recordsOf(
  settings: Settings,
  target: SignInTarget,
  warn: (message: string) => void,
) {
  const { storage, key, connection = target.connection } = settings;
  return new Records(new StoredValues(storage, warn), [key, connection, target.serverUrl.href]);
}

/** The records under the keys of version 1, which have no connection name. */
export function recordsOfVersion1(
  values: StoredValues,
  { key }: Settings,
  { serverUrl }: SignInTarget,
) {
  return new Records(values, [key, serverUrl.href]);
}

/** Copies before it deletes, so that a failure at any step loses nothing and the next try ends the move. */
async function move(from: Records, to: Records): Promise<void> {
  const [grant, signIns] = [await from.grant(), await from.signIns()];
  if (grant && !(await to.grant())) await to.setGrant({ signInId: grant.id, ...grant });
  for (const signIn of signIns.toReversed()) await to.addSignIn(signIn);
  await from.deleteSignIns(signIns);
  await from.setGrant(undefined);
}

/**
 * A connection's records. What version 1 stored for its URL is moved to them, unless another
 * connection has that URL too: then nothing says whose it is.
 */
export async function openRecords(
  settings: Settings,
  target: SignInTarget,
  warn: (message: string) => void,
): Promise<Records> {
  const records = recordsOf(settings, target, warn);
  const { values } = records;
  const old = recordsOfVersion1(values, settings, target);
  const [grant, signIns] = await Promise.all([old.grant(), old.signIns()]);
  if (!grant && signIns.length === 0) return records;
  await bindSecret(settings, values, () => Promise.resolve(serverOfOwn(grant, settings)));
  // The old lock, which a process of version 1 holds while it refreshes.
  if (target.hasOwnUrl()) await old.lock(() => move(old, records));
  return records;
}
