// The second part: many users through one pool, each with servers and tokens of their own.
import { get } from 'node:http';
import { json } from 'node:stream/consumers';
import { isRunning, linesOf, onCleanUp, scratchFile, serve, until } from '../../support/servers.js';
import { HEAP_SLACK, measureAtRest, mib, printChecks, zero } from '../measure.js';
import { createBackend } from './backend.js';

const MAX_ACTIVE = 200;
const KEPT_CREDENTIALS = 1000;
/** One user in this many brings back two earlier ones. */
const USERS_PER_RETURN = 20;
const REST_MS = 1000;

/** Runs the part, prints its checks, and tells whether all hold. */
export async function soakUsers(users: number) {
  // The first users fill the pool and what a shared connection keeps by credential, and compile the code.
  const warmUp = Math.ceil(Math.max(users / 5, Math.min(KEPT_CREDENTIALS, users / 2)));
  const active = Math.min(MAX_ACTIVE, Math.ceil(users / 20));
  const max = 2 * active;
  const { url: origin } = await serve('accounts.mjs');
  const pidFile = scratchFile('pids');
  const children = () => linesOf(pidFile).map(Number);
  const serverStats = () =>
    new Promise((resolve) => get(`${origin}/stats`, { agent: false }, resolve)).then(json);
  const empty = await measureAtRest(REST_MS);
  const backend = createBackend({ origin, max, folder: scratchFile('catalogs'), pidFile });
  onCleanUp(backend.close);

  const errors = new Map<string, number>();
  let visits = 0;
  let next = 0;

  async function visit(user: number) {
    if (user < 0) return;
    visits++;
    await backend.visit(String(user)).catch(({ code, message }) => {
      const what = `${code}: ${message}`;
      errors.set(what, (errors.get(what) ?? 0) + 1);
    });
  }

  async function visitUpTo(end: number) {
    while (next < end) {
      const user = next++;
      await visit(user);
      if (user % USERS_PER_RETURN > 0) continue;
      // One is still in the pool, and one has long been closed and is listed from the cache.
      await visit(next - Math.ceil(active * 1.25));
      await visit(Math.floor(user / 2));
    }
  }

  /** Serves the users up to `end`, and measures once all connections should be asleep. */
  async function runUpTo(end: number) {
    await Promise.all(Array.from({ length: active }, () => visitUpTo(end)));
    const isAsleep = async () =>
      (await serverStats()).sockets === 0 && children().filter(isRunning).length === 0;
    // If that never comes, the checks say what is left.
    await until(isAsleep).catch(() => undefined);
    return {
      ...(await measureAtRest(REST_MS)),
      ...(await serverStats()),
      children: children().filter(isRunning).length,
    };
  }

  const before = await runUpTo(warmUp);
  const after = await runUpTo(users);
  const { counts } = backend;
  const most = (key: string) => Math.max(before[key], after[key]);
  const timers = most('timers') - empty.timers;

  console.log(
    `${users} users with two servers each and two shared ones, ${active} at a time, in a pool of ${max}`,
  );
  console.log(
    `${visits} visits, ${counts.calls} calls with a question each, ${counts.clients} clients, ` +
      `${children().length} children, ${counts.cached} catalogs listed with no connection\n`,
  );
  return printChecks(
    [
      zero(
        'visits that failed',
        [...errors.values()].reduce((sum, times) => sum + times, 0),
      ),
      zero('wrong catalogs', counts.tools),
      zero('wrong tokens', counts.tokens + after.wrongTokens),
      zero('wrong sessions', counts.sessions + after.wrongSessions),
      zero('wrong questions', counts.questions),
      zero('wrong answers', counts.answers),
      zero('sockets at rest', most('sockets')),
      zero('sessions at rest', most('sessions')),
      zero('children at rest', most('children')),
      zero('timers at rest', Math.max(0, timers)),
      [
        'heap at rest',
        `${mib(before.heap)} after ${warmUp} users -> ${mib(after.heap)} after ${users} (${mib(empty.heap)} before the first)`,
        after.heap <= before.heap + HEAP_SLACK,
      ],
    ],
    errors,
  );
}
