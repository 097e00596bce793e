// Runs the server scenarios that each revision requires: against a server that passes them, and then
// against `rxmcp serve --http` in front of it.
import { execFile } from 'node:child_process';
import { mkdtempSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { direct, throughGateway } from './gateway.js';

/** What cannot pass through a gateway. docs/gateway.md gives the reasons. */
const CANNOT_PASS = ['basic-list-roots', 'multiple-input-requests', 'ignore-extra-params'].map(
  (name) => `input-required-result-${name}`,
);

/** How to start the suite. */
interface Suite {
  readonly node: string;
  readonly script: string;
  readonly env: NodeJS.ProcessEnv;
}

/** The complaints of each scenario that has run. */
async function complaints({ node, script, env }: Suite, url: string, revision: string) {
  const folder = mkdtempSync(join(tmpdir(), 'rxmcp-'));
  const args = [script, 'server', '--url', url, '--requirements', revision, '-o', folder];
  await new Promise((ended) => execFile(node, args, { env, maxBuffer: 2 ** 26 }, ended));
  const found = readdirSync(folder).map((name) => {
    const checks = JSON.parse(readFileSync(join(folder, name, 'checks.json'), 'utf8'));
    const failed = checks.filter(({ status }) => status === 'FAILURE' || status === 'WARNING');
    const scenario = name.replace(/^server-|-\d{4}-\d\d-\d\dT.*/g, '');
    return [scenario, failed.map(({ id, errorMessage }) => `${id}: ${errorMessage}`)] as const;
  });
  rmSync(folder, { recursive: true });
  return new Map(found);
}

/** Whether each scenario passes directly, and through the gateway unless it is known that it cannot. */
export async function serversPass(suite: Suite, revision: string, scenarios: string[]) {
  const targets = { directly: direct, 'through the gateway': () => throughGateway(revision) };
  let isAsExpected = true;
  for (const [how, start] of Object.entries(targets)) {
    console.log(`${revision}, server scenarios ${how}`);
    const { url, stop } = await start();
    const found = await complaints(suite, url, revision).finally(stop);
    let passed = 0;
    for (const scenario of scenarios) {
      const problems = found.get(scenario) ?? ['It did not run.'];
      const isKnown = start !== direct && CANNOT_PASS.includes(scenario);
      if (problems.length === 0) passed++;
      if (problems.length > 0 === isKnown)
        console.log(`  ${isKnown ? 'known' : 'ok   '} ${scenario}`);
      else {
        console.log(
          `  FAIL  ${scenario}\n${problems.join('\n') || 'It passes now. Take it off the list.'}`,
        );
        isAsExpected = false;
      }
    }
    console.log(`${revision}, ${how}: ${passed} of ${scenarios.length} passed\n`);
  }
  return isAsExpected;
}
