// One replica, as a process. Each case has a client and a key of its own, as each user would.
import { first, firstValueFrom, lastValueFrom, tap } from 'rxjs';
import { askCaller, durableCalls } from '../../src/durable/index.js';
import { createSyncClient, onElicitation, requireApproval } from '../../src/index.js';
import { serveParent, storageOf } from '../storage/worker.js';
import { stepper } from './steps.js';

const [kind, where, name] = process.argv.slice(2);
const shared = await storageOf(kind, where);
const users = new Map();

function userOf({ id, key = id, connection }, storage = shared) {
  if (users.has(key)) return users.get(key);
  const mcp = createSyncClient({
    // The machine may be very busy, and that is not what is tested.
    connections: { shop: { requestTimeoutMs: 90_000, ...connection } },
    operators: [requireApproval(askCaller)],
    handlers: [onElicitation(askCaller)],
  });
  users.set(key, { mcp, calls: durableCalls(mcp, { storage, key }) });
  return users.get(key);
}

/** On a busy machine, a server may take longer to connect than a call waits for its tool. */
async function callsOf(...args) {
  const { mcp, calls } = userOf(...args);
  await mcp.ready();
  return calls;
}

const run = (calls, { id, tool, hold }) => calls.run(tool, { id, hold }, { id });
const yesTo = ({ type }) => type === 'approval' || { action: 'accept', content: { by: name } };

serveParent({
  run: async (each) => run(await callsOf(each), each),
  follow: async (each) => (await callsOf(each)).follow(each.id),
  cancel: async (each) => (await callsOf(each)).cancel(each.id),
  list: async (each) => (await callsOf(each)).list(),
  answer: async (each, question, value) =>
    (await callsOf(each)).answer(each.id, question.id, value ?? yesTo(question)),
  /** Waits for the end of a call, whoever answers its questions. */
  watch: async (each) => lastValueFrom((await callsOf(each)).async.follow(each.id)),
  async release({ id, key = id }) {
    await users.get(key)?.mcp.close();
    users.delete(key);
  },
  close: (options) => Promise.all([...users.values()].map(({ mcp }) => mcp.close(options))),

  /** Runs a call and answers its questions, until it ends or is at step `stopAt`. */
  async playUntil(each, stopAt) {
    const { steps, stopped, storage, fetch } = stepper(shared, stopAt ?? Infinity);
    const connection = { ...each.connection, ...(each.connection.url && { fetch }) };
    const calls = await callsOf({ ...each, connection }, storage);
    const [given, accepted] = [[], new Set()];
    async function play() {
      let call = await run(calls, each);
      while (call.state === 'waiting') {
        const [question] = call.questions;
        given.push(question.type);
        const states$ = calls.async.answer(call.id, question.id, yesTo(question)).pipe(
          tap(() => accepted.add(question.type)),
          first(({ state }) => state !== 'running'),
        );
        call = await firstValueFrom(states$);
      }
      return call;
    }
    const call = await Promise.race([play(), stopped]);
    return { call, steps, given, accepted: [...accepted] };
  },
});
