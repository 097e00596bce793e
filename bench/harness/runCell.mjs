import { CLIENTS } from '../clients/index.mjs';
import { startWorker } from './processes.mjs';

/** Warm-ups are not timed, so some can run side by side. */
const WARM_UP_LANES = 2;

/** One client at one size, with its process. A failure ends the series and is kept in `error`. */
function createSeries(work, newProcessEachRound) {
  let worker;
  const series = {
    client: work.client,
    work,
    samples: [],
    unable: CLIENTS[work.client].cannot?.(work),
    prepare: () => attempt(start),
    stop: () => worker?.stop(),
    round: (command) =>
      attempt(async () => {
        if (newProcessEachRound) await start();
        return worker.ask(command);
      }),
  };
  async function start() {
    await series.stop();
    worker = startWorker();
    await worker.ask('prepare', work);
  }
  async function attempt(action) {
    if (series.unable || series.error) return undefined;
    try {
      return await action();
    } catch (error) {
      console.error(`${work.client} failed: ${error.message}`);
      Object.assign(series, { error: error.message, samples: [] });
      await series.stop();
      return undefined;
    }
  }
  return series;
}

/** Runs one scenario in one era, and gives its series and, if asked, rxmcp's profiles by size. */
export async function runCell(scenario, era, { clients, rounds, everyRound, profile, origins }) {
  const { work, sizes = [{}], target, newProcessEachRound } = scenario;
  const all = sizes.flatMap((size) =>
    clients.map((client) =>
      createSeries({ ...work, ...size, client, era, origins }, newProcessEachRound),
    ),
  );
  const stillRuns = (series) =>
    series.samples.length > 0 &&
    (everyRound || !CLIENTS[series.client].peer || target.needs(series, all));

  try {
    const unprepared = newProcessEachRound ? [] : [...all];
    const lane = async () => {
      while (unprepared.length > 0) await unprepared.shift().prepare();
    };
    await Promise.all(Array.from({ length: WARM_UP_LANES }, lane));

    let running = all;
    for (let round = 0; round < rounds; round++) {
      // The order turns, so that no client always follows the same one.
      for (const series of round % 2 ? running.toReversed() : running) {
        const sample = await series.round('sample');
        if (sample) series.samples.push(sample);
      }
      running = running.filter(stillRuns);
    }

    // Profiling slows a client down, so it gets rounds of its own.
    for (const series of all.filter(({ client }) => profile && client === 'rxmcp')) {
      series.profiles = [];
      for (let round = 0; round < rounds; round++) {
        const answer = await series.round('profile');
        if (answer) series.profiles.push(answer.profile);
      }
    }
    return all;
  } finally {
    await Promise.all(all.map((series) => series.stop()));
  }
}
