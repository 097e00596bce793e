// The process of one client. It does nothing between the parent's commands.
import { timed } from './meter.mjs';
import * as workloads from './workloads.mjs';

let workload;

async function profiled(units, work) {
  const { Session } = await import('node:inspector/promises');
  const session = new Session();
  session.connect();
  await session.post('Profiler.enable');
  await session.post('Profiler.setSamplingInterval', { interval: 200 });
  await session.post('Profiler.start');
  await timed(units, work);
  const { profile } = await session.post('Profiler.stop');
  session.disconnect();
  return { profile };
}

const commands = {
  async prepare(work) {
    workload = await workloads[work.workload](work);
  },
  sample: async () => ({ memory: workload.memory, ...(await workload.sample(timed)) }),
  profile: () => workload.sample(profiled),
};

process.on('message', ({ command, work }) =>
  commands[command](work).then(
    (value) => process.send({ value }),
    (error) => process.send({ error: String(error?.message ?? error) }),
  ),
);
// A stdio server exits when this process does, since its input ends.
process.on('disconnect', () => process.exit());
