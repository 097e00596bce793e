import type { InitializeResult, Tool } from '@modelcontextprotocol/client';
import { sha256Of } from '../data/sha256.js';
import { isTooDeep, MAX_DEPTH } from '../data/nesting.js';
import type { StoredFormat } from '../model/storage.js';
import { tryJson } from '../data/json.js';
import { isRecord } from '../data/values.js';
import type { ClientSetup } from '../client/toSetup.js';
import { sortKeys } from '../data/sortKeys.js';

/** What a server has said, as far as a catalog needs it. */
export interface Listing {
  readonly initializeResult: InitializeResult;
  readonly tools: readonly Tool[];
}

/** A {@link Listing} in storage. */
export interface CachedCatalog {
  /** The SHA-256 of the entry that it was made with. */
  readonly entry: string;
  /** The sign-in of `oauth()` that the server gave it to. */
  readonly signInId?: string;
  /** The listing's JSON, in pieces. A number stands for that one of the entry's secrets, which the server has quoted. */
  readonly listing: readonly (string | number)[];
}

export const CATALOG_FORMAT: StoredFormat<CachedCatalog> = {
  version: 1,
  is: (value): value is CachedCatalog =>
    isRecord(value) && typeof value.entry === 'string' && Array.isArray(value.listing),
};

/** The keys of an entry whose values are live objects, and say nothing about its tools. */
const LIVE_KEYS = ['handlers', 'roots', 'fake', 'calls', 'authProvider', 'fetch', 'allowAddress'];
/** Nor does the client's timing, so only an entry's own counts as a change of it. */
const TIMING_KEYS = `requestTimeoutMs maxCallMs maxMessageBytes reconnect idleMs validateOutput
  rootChangeNotification logLevel`.split(/\s+/);

const canonical = (key: string, value: unknown) =>
  typeof value === 'function' ? String(value) : sortKeys(key, value);

function fingerprint({ config, spec, capabilities, clientInfo }: ClientSetup): string {
  const plain = Object.entries(spec).filter(
    ([key, value]) =>
      !LIVE_KEYS.includes(key) &&
      !(TIMING_KEYS.includes(key) && Reflect.get(config, key) === undefined) &&
      !(spec.fake && typeof value === 'function'),
  );
  const entry = [Object.fromEntries(plain), capabilities, clientInfo.name, !spec.authProvider];
  const json = JSON.stringify(entry, canonical);
  return sha256Of(json);
}

const longestFirst = (a: string, b: string) => b.length - a.length || (a < b ? -1 : 1);

/** In an order that depends on the entry alone. Those of the `secrets` option move no other's number. */
const secretsOf = ({ secrets }: ClientSetup) =>
  [secrets.fixed, secrets.declared].flatMap((forms) => [...forms].sort(longestFirst));

/** A listing as it is stored, or nothing if it quotes a secret that the entry could not fill in again. */
export function toCached(
  setup: ClientSetup,
  listing: Listing,
  signInId: string | undefined,
): CachedCatalog | undefined {
  const numbered = [...secretsOf(setup).entries()].sort(([, a], [, b]) => longestFirst(a, b));
  const pieces = numbered.reduce<(string | number)[]>(
    (before, [index, secret]) =>
      before.flatMap((piece) =>
        typeof piece === 'number'
          ? piece
          : piece.split(secret).flatMap((part, at) => (at === 0 ? part : [index, part])),
      ),
    [JSON.stringify(listing)],
  );
  const isSafe = (piece: string | number) =>
    typeof piece === 'number' || setup.secrets.redact(piece) === piece;
  return pieces.every(isSafe)
    ? { entry: fingerprint(setup), signInId, listing: pieces }
    : undefined;
}

function isListing(value: unknown): value is Listing {
  const { tools, initializeResult: handshake } = Object(value) as Record<string, unknown>;
  const isTool = (tool: unknown) =>
    isRecord(tool) && typeof tool.name === 'string' && isRecord(tool.inputSchema);
  return (
    isRecord(handshake) &&
    isRecord(handshake.capabilities) &&
    isRecord(handshake.serverInfo) &&
    Array.isArray(tools) &&
    tools.every(isTool) &&
    !isTooDeep(value, MAX_DEPTH + 2)
  );
}

/** The listing in a stored value: nothing if it is another entry's, and `damaged` if it cannot be read. */
export function fromCached(setup: ClientSetup, cached: CachedCatalog) {
  // The same server lists the same tools, whether or not its entry named `secrets` at the time.
  const undeclared = { ...setup, spec: { ...setup.spec, secrets: undefined } };
  if (![setup, undeclared].some((it) => fingerprint(it) === cached.entry)) return undefined;
  const secrets = secretsOf(setup);
  const pieces = cached.listing.map((piece) =>
    typeof piece === 'number' ? secrets[piece] : piece,
  );
  const listing = tryJson(pieces.join(''));
  return isListing(listing) ? listing : 'damaged';
}
