import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import { setTimeout as delay } from 'node:timers/promises';
import { linesOf, onCleanUp, scratchFile, script } from '../support/servers.js';
import { EVERY, flagsOf, HTTP, titleOf, type Kind } from '../transports/kinds.js';

const KINDS = [...EVERY, { ...HTTP, json: true }];

/** Starts a server process on a port; gives nothing if the port is taken. */
async function launch(args: string[], port: string) {
  const child = spawn(process.execPath, [...args, '--port', port], {
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const exited = once(child, 'exit');
  const printed = once(createInterface({ input: child.stdout }), 'line');
  const [url] = await Promise.race([printed, exited.then(() => [])]);
  return url && { url, kill: () => (child.kill('SIGKILL'), exited) };
}

/** While a server is down, an outgoing socket may borrow its port for a while. */
async function launchPatiently(args: string[], port = '0') {
  for (let tries = 0; tries < 20; tries++) {
    const life = await launch(args, port);
    if (life) return life;
    await delay(500);
  }
  throw new Error(`A server could not be started: ${args.join(' ')}`);
}

async function member(name: string, kind: Kind) {
  const journal = scratchFile('journal');
  const args = [script('sdk.mjs'), ...flagsOf({ ...kind, name, journal })];
  const entries = (type: string) =>
    linesOf(journal).flatMap((line) => (line.includes(`"${type}"`) ? JSON.parse(line) : []));
  const common = { name, title: titleOf(kind), entries };

  if (kind.transport === 'stdio') {
    // It is the client that starts this one again.
    const crash = async () => void process.kill(entries('start').at(-1).pid, 'SIGKILL');
    return { ...common, connection: { command: process.execPath, args }, crash };
  }
  let life = await launchPatiently(args);
  onCleanUp(() => life.kill());
  const crash = async () => {
    await life.kill();
    life = await launchPatiently(args, new URL(life.url).port);
  };
  return { ...common, connection: { url: life.url }, crash };
}

/**
 * Server processes on every transport and in both eras, until `cleanUp`. Each writes a call to its
 * journal before running it, so `entries` tells what ran in all its lives.
 */
export async function startFleet(size: number) {
  const fleet = [];
  for (let index = 0; index < size; index++) {
    fleet.push(await member(`s${index}`, KINDS[index % KINDS.length]));
  }
  return fleet;
}
