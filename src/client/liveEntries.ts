import { NEVER, throwError } from 'rxjs';
import { sameData } from '../data/values.js';
import type { McpClientError } from '../model/errors.js';
import type { Fake } from '../model/fake.js';
import { Fault } from '../model/fault.js';
import { storedOAuth } from '../oauth/storedOAuth.js';
import type { ConnectionConfig } from './options.js';

/** An entry with `oauth()`'s options in place of its provider, which is another object each time. */
function comparable(config: unknown): [entry: unknown, storage?: unknown] {
  const { authProvider } = Object(config) as { authProvider?: object };
  const options = storedOAuth(authProvider)?.options;
  return options ? [{ ...(config as object), authProvider: options }, options.storage] : [config];
}

/** Whether an entry of a live map is unchanged. */
export function isSameEntry(before: unknown, after: unknown): boolean {
  const [[one, oneStorage], [other, otherStorage]] = [comparable(before), comparable(after)];
  return oneStorage === otherStorage && sameData(one, other);
}

/** Stands in for an entry with a mistake, so that its connection is `failed` and says why. */
export function wrongEntry(name: string, mistake: McpClientError): ConnectionConfig {
  const fault = () =>
    new Fault(name, 'config', `has a mistake. ${mistake.message}`, { permanent: true });
  const fake: Fake = { open: () => throwError(fault), scripts$: NEVER };
  return { fake };
}
