import { jsonOf } from '../support/servers.js';
import { OUTCOME } from './ledger.js';

const CALLERS_PER_SERVER = 4;
const CALLS_PER_KILL = 2000;
/** Shares no factor with the size of the fleet, so that each server gets its turn. */
const VICTIM_STRIDE = 7;

/** Keeps all servers busy with calls, kills one now and then, and notes how each call ends. */
export function traffic(mcp, fleet, outcomes: Uint8Array) {
  const stats = { kills: 0, errors: new Map<string, number>() };
  /** Per server: its kills, and how many of them it has been seen to be back from. */
  const fates = new Map(fleet.map((server) => [server, { kills: 0, survived: 0 }]));
  const crashes = [];
  let next = 0;

  function killOne() {
    const server = fleet[(crashes.length * VICTIM_STRIDE) % fleet.length];
    const fate = fates.get(server);
    const isUp = fate.kills === fate.survived;
    if (isUp) [fate.kills, stats.kills] = [fate.kills + 1, stats.kills + 1];
    crashes.push(isUp && server.crash());
  }

  async function call(server, id: number) {
    const fate = fates.get(server);
    const before = { ...fate };
    // One call in eight has progress, whose total tells the callers apart as well.
    const steps = 1 + (id % 3);
    const [tool, args] = id % 8 ? ['echo', { id }] : ['progress', { id, steps }];
    let foreignProgress = false;
    const onProgress = ({ total }) => (foreignProgress ||= tool === 'echo' || total !== steps);
    try {
      const answer = jsonOf(await mcp.callTool(`${server.name}_${tool}`, args, { onProgress }));
      fate.survived = Math.max(fate.survived, before.kills);
      const isOurs = answer.server === server.name && answer.arguments.id === id;
      return isOurs && !foreignProgress ? OUTCOME.answered : OUTCOME.misdelivered;
    } catch (error) {
      if (error.code === 'interrupted' && fate.kills > before.survived) return OUTCOME.interrupted;
      const what = `${server.title}: ${error.code}: ${error.message}`;
      stats.errors.set(what, (stats.errors.get(what) ?? 0) + 1);
      return OUTCOME.failed;
    }
  }

  async function caller(server, end: number) {
    while (next < end) {
      const id = next++;
      if (id % CALLS_PER_KILL === CALLS_PER_KILL / 2) killOne();
      outcomes[id] = await call(server, id);
    }
  }

  return {
    stats,
    /** Makes the next `count` calls, and waits until the killed servers have been started again. */
    async run(count: number) {
      const end = next + count;
      const callers = fleet.flatMap((server) =>
        Array.from({ length: CALLERS_PER_SERVER }, () => caller(server, end)),
      );
      await Promise.all(callers);
      await Promise.all(crashes);
    },
  };
}
