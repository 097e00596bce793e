import { randomUUID } from 'node:crypto';
import { existsSync, mkdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import {
  createClientPool,
  createSyncClient,
  mergeSources,
  onElicitation,
} from '../../../src/index.js';
import { jsonOf, script } from '../../support/servers.js';

/** How long a connection stays awake after its last request. */
const IDLE_MS = 1000;
/** The mail server of one user in this many is a child process. */
const USERS_PER_CHILD = 100;
/** A busy machine must not fail the soak. */
const PATIENCE = {
  requestTimeoutMs: 300_000,
  startupWaitMs: 300_000,
  reconnect: { livenessMs: 300_000 },
};

const SERVICES = ['shared', 'desk', 'mail', 'drive'];

const tokenOf = (service: string, user: string) => `${service}-token-${user}`;

/** A storage outside the heap. It does without the atomic writes of `fileStorage`, which would take much of the run. */
function storageIn(folder: string) {
  mkdirSync(folder);
  const pathOf = (key: string) => join(folder, encodeURIComponent(key));
  return {
    get: async (key) => (existsSync(pathOf(key)) ? readFileSync(pathOf(key), 'utf8') : undefined),
    set: async (key, value) => writeFileSync(pathOf(key), value),
    delete: async (key) => rmSync(pathOf(key), { force: true }),
  };
}

/** A backend in which each user has two servers, and all share two more. It counts what reaches the wrong user. */
export function createBackend({ origin, folder, pidFile, max }) {
  const counts = {
    tools: 0,
    tokens: 0,
    questions: 0,
    sessions: 0,
    answers: 0,
    calls: 0,
    clients: 0,
    cached: 0,
  };
  const storage = storageIn(folder);

  /** `owner` is absent for the shared client, which knows the user only by the call. */
  const answering = (owner?: string) =>
    onElicitation(async ({ message }, { name }, { call }) => {
      const user = owner ?? call?.context.user;
      const isTheirCall = !call || call.context.user === user;
      if (message !== `${name} asks ${user}` || !isTheirCall) counts.questions++;
      // So that questions are answered in another order than they came.
      await new Promise((resolve) => setTimeout(resolve, Math.random() * 20));
      return { action: 'accept', content: { answer: `${user} answers ${name}` } };
    });

  const mailOf = (user: string) =>
    Number(user) % USERS_PER_CHILD === 0
      ? {
          command: process.execPath,
          args: [script('accounts.mjs'), '--stdio'],
          env: { TOKEN: tokenOf('mail', user), PID_FILE: pidFile },
        }
      : { url: `${origin}/mail`, headers: { authorization: `Bearer ${tokenOf('mail', user)}` } };

  /** "shared" is a modern server, and "desk" a legacy one that keeps state in its sessions. */
  const forAll = (service: string) => ({
    url: `${origin}/${service}`,
    headers: (context) => ({
      authorization: `Bearer ${tokenOf(service, context?.user ?? 'nobody')}`,
      'x-request-id': randomUUID(),
    }),
  });

  const shared = createSyncClient({
    ...PATIENCE,
    idleMs: IDLE_MS,
    handlers: [answering()],
    connections: { shared: forAll('shared'), desk: forAll('desk') },
  });

  const pool = createClientPool({
    max,
    idleMs: 3_600_000,
    create: (user) => {
      counts.clients++;
      return createSyncClient({
        ...PATIENCE,
        initialized: false,
        idleMs: IDLE_MS,
        catalogCache: { storage, key: user },
        handlers: [answering(user)],
        connections: {
          mail: mailOf(user),
          // This entry is the same for all, so only the key keeps their cached tools apart.
          drive: {
            url: `${origin}/drive`,
            authProvider: { token: async () => tokenOf('drive', user) },
          },
        },
      });
    },
  });

  async function ask(source, tools, service: string, user: string) {
    const { name } = tools.find(
      (it) => it.connection.name === service && it.definition.name === 'ask',
    );
    const nonce = ++counts.calls;
    const seen = jsonOf(await source.callTool(name, { nonce }, { context: { user } }));
    if (seen.user !== user || seen.answeredBy !== user) counts.tokens++;
    if ((seen.lastCaller ?? user) !== user) counts.sessions++;
    const isTheirs = seen.answer === `${user} answers ${service}`;
    if (!isTheirs || seen.service !== service || seen.nonce !== nonce) counts.answers++;
  }

  /** Lists a user's tools, and calls each server at once. */
  const visit = (user: string) =>
    pool.use(user, async (mine) => {
      const source = mergeSources(shared, mine);
      const tools = await source.tools();
      const expected = [
        ['ask', 'For all'],
        ['ask', 'For all'],
        ...['ask', `mail_of_${user}`, 'ask', `drive_of_${user}`].map((name) => [
          name,
          `For ${user}`,
        ]),
      ];
      const listed = tools.map(({ definition }) => [definition.name, definition.description]);
      if (!isDeepStrictEqual(listed, expected)) counts.tools++;
      if (Object.values(mine.status()).every(({ state }) => state === 'idle')) counts.cached++;
      await Promise.all(SERVICES.map((service) => ask(source, tools, service, user)));
    });

  return { counts, visit, close: () => Promise.all([pool.close(), shared.close()]) };
}
