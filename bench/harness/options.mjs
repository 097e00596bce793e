import { parseArgs } from 'node:util';
import { CLIENTS } from '../clients/index.mjs';
import { CORE_CLIENTS, scenarios } from '../scenarios.mjs';
import { VERSIONS } from '../server/fixtures.mjs';

const DEFAULT_ROUNDS = 3;

export const usage = () => `npm run bench -- [options]

  --scenarios A,B  ${Object.keys(scenarios({})).join(', ')}, gateway, durable
                   A first word, such as "http", picks all that start with it.
  --clients A,B    ${Object.keys(CLIENTS).join(', ')}; or "all"
  --eras A,B       ${Object.keys(VERSIONS).join(', ')}
  --rounds N       for every client (default: ${DEFAULT_ROUNDS}, or 1 for a peer that cannot decide the target)
  --profile        write rxmcp's CPU profiles to a temporary folder, and list their top functions
  --smoke          tiny counts, one round and one era a scenario, with ${CORE_CLIENTS.join(', ')}: checks the harness only`;

function choose(flag, given = 'all', known) {
  const chosen = given.split(',').flatMap((word) => {
    const matches = known.filter((name) => [name, name.split('-')[0], 'all'].includes(word));
    if (matches.length > 0) return matches;
    throw new Error(`--${flag} has no "${word}". Choose from ${known.join(', ')}.`);
  });
  return known.filter((name) => chosen.includes(name));
}

/** Reads the command line into the cells to run, each a scenario in an era, and their settings. */
export function readOptions() {
  const [text, flag] = [{ type: 'string' }, { type: 'boolean' }];
  const { values } = parseArgs({
    options: {
      scenarios: text,
      clients: text,
      eras: text,
      rounds: text,
      profile: flag,
      smoke: flag,
      help: flag,
    },
  });
  const { smoke, profile, help } = values;
  const rounds = Number(values.rounds ?? (smoke ? 1 : DEFAULT_ROUNDS));
  if (!Number.isInteger(rounds) || rounds < 1) {
    throw new Error('--rounds takes a whole number, 1 or more.');
  }
  const all = scenarios({ smoke });
  const eras = choose('eras', values.eras, Object.keys(VERSIONS));
  const clients = choose('clients', values.clients, Object.keys(CLIENTS));
  const chosen = choose('scenarios', values.scenarios, [...Object.keys(all), 'gateway', 'durable']);
  const cells = chosen
    .filter((name) => name in all)
    .flatMap((name, i) => {
      const scenario = all[name];
      const usual = smoke ? CORE_CLIENTS : scenario.clients;
      // Most of a smoke run goes on starting processes, so its scenarios take the eras in turn.
      const ownEras = smoke && values.eras === undefined ? [eras[i % eras.length]] : eras;
      return (scenario.eraless ? [undefined] : ownEras).map((era) => ({
        name,
        scenario,
        era,
        clients: scenario.only
          ? scenario.clients
          : (values.clients === undefined && usual) || clients,
      }));
    });
  const gateway = chosen.includes('gateway');
  return {
    cells,
    gateway,
    durable: chosen.includes('durable'),
    eras,
    rounds,
    everyRound: values.rounds !== undefined,
    smoke,
    profile,
    help,
  };
}
