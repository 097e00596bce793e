// Runs the required and the optional client scenarios of each revision of MCP, then the server
// scenarios through the gateway. Arguments, if any, pick revisions, client scenarios or `gateway`:
// `npm run conformance -- 2026-07-28 auth/scope-step-up`.
import { execFile } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { availableParallelism } from 'node:os';
import { fileURLToPath } from 'node:url';
import { promisify } from 'node:util';
import { from, lastValueFrom, mergeMap, toArray } from 'rxjs';
import { parse } from 'yaml';
import { serversPass } from './servers.js';

const ROOT = new URL('../../', import.meta.url);
const SUITE = new URL('node_modules/@modelcontextprotocol/conformance/', ROOT);
const LOOPBACK = new URL('loopback.mjs', import.meta.url);

function fail(message: string): never {
  console.error(message);
  process.exit(1);
}

const node =
  (parseInt(process.versions.node) >= 22 ? process.execPath : process.env.NODE24) ||
  fail(
    `The conformance suite needs Node 22 or later, and this is ${process.version}. ` +
      'Run it on a newer Node, or set NODE24 to the path of a newer node executable.',
  );

const script = fileURLToPath(new URL('dist/index.js', SUITE));
// The driver inherits the preload, and neither may leave through a proxy.
const env = { ...process.env, NODE_OPTIONS: `--import ${LOOPBACK}`, no_proxy: '*' };

const requirements = (revision: string) =>
  parse(readFileSync(new URL(`requirements/${revision}.yaml`, SUITE), 'utf8'));

/** The client scenarios in the suite's own list for a revision. */
function listed(revision: string): Record<string, string[]> {
  const { client, not_scored: others } = requirements(revision);
  const optional = others.filter(({ leg }) => leg === 'client').map(({ scenario }) => scenario);
  return { required: client, optional };
}

const SCENARIOS: Record<string, Record<string, string[]>> = {
  // The suite has no list for this revision, and only these scenarios.
  '2025-03-26': {
    optional: [
      'auth/2025-03-26-oauth-metadata-backcompat',
      'auth/2025-03-26-oauth-endpoint-fallback',
    ],
  },
  '2025-11-25': listed('2025-11-25'),
  '2026-07-28': {
    ...listed('2026-07-28'),
    // An extension's scenarios are in no revision's list.
    skills: ['no-prefetch', 'verify-digest', 'verify-size', 'verify-frontmatter'].map(
      (name) => `sep-2640-client-${name}`,
    ),
  },
};
const REVISIONS = Object.keys(SCENARIOS);

// Scenarios run one to a process, because only then does the suite count a driver that crashed or
// hung as a failure. Its `--requirements` also starts all drivers at once, which starves a small machine.
async function passes(revision: string, scenario: string) {
  const args = [
    script,
    'client',
    ...['--command', `"${process.execPath}" --import tsx spec/conformance/driver.ts`],
    ...['--scenario', scenario, '--spec-version', revision],
    // On a busy machine, compiling the driver can take most of the usual 30 seconds.
    ...['--timeout', '120000'],
    // Without it, a scenario that the suite skips would pass.
    '--force',
  ];
  try {
    await promisify(execFile)(node, args, { cwd: ROOT, env });
    console.log(`  ok    ${scenario}`);
    return true;
  } catch (error) {
    console.log(`  FAIL  ${scenario}\n${(error as Error).message}`);
    return false;
  }
}

const asked = process.argv.slice(2);
const known = ['gateway', ...REVISIONS, ...Object.values(SCENARIOS).flatMap(Object.values).flat()];
const unknown = asked.filter((name) => !known.includes(name));
if (unknown.length > 0) fail(`Not a revision or a scenario: ${unknown.join(', ')}`);
const revisions = asked.filter((name) => REVISIONS.includes(name));
const scenarios = asked.filter((name) => !REVISIONS.includes(name));

for (const revision of revisions.length > 0 ? revisions : REVISIONS) {
  for (const [kind, names] of Object.entries(SCENARIOS[revision])) {
    const picked = names.filter((name) => !scenarios.length || scenarios.includes(name));
    if (picked.length === 0) continue;
    console.log(`${revision}, ${kind}`);
    const outcomes = await lastValueFrom(
      from(picked).pipe(
        mergeMap((scenario) => passes(revision, scenario), availableParallelism()),
        toArray(),
      ),
    );
    const passed = outcomes.filter(Boolean).length;
    console.log(`${revision}, ${kind}: ${passed} of ${picked.length} passed\n`);
    if (passed < picked.length) process.exitCode = 1;
  }
  const hasServerScenarios = 'required' in SCENARIOS[revision];
  if (hasServerScenarios && (scenarios.length === 0 || scenarios.includes('gateway'))) {
    const { server } = requirements(revision);
    if (!(await serversPass({ node, script, env }, revision, server))) process.exitCode = 1;
  }
}
