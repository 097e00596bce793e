import { fork } from 'node:child_process';
import { once } from 'node:events';

const COMMAND_TIMEOUT_MS = 120_000;

/** Loopback traffic must not go to a proxy, and no library may report on itself. */
export const env = {
  ...Object.fromEntries(
    Object.entries(process.env).filter(([key]) => !/_proxy$|^(langchain|langsmith)_/i.test(key)),
  ),
  LANGSMITH_TRACING: 'false',
  MASTRA_TELEMETRY_DISABLED: '1',
  OTEL_SDK_DISABLED: 'true',
};

/** Starts the HTTP server on `ports` ports of the loopback interface. */
export async function startServer(ports) {
  const child = fork(new URL('../server/http.mjs', import.meta.url), [String(ports)], { env });
  const [origins] = await once(child, 'message');
  return { origins, stop: () => child.kill() };
}

/** Starts a client's process. `ask` rejects if the command fails or hangs, or the process dies. */
export function startWorker() {
  const child = fork(new URL('worker.mjs', import.meta.url), {
    env,
    execArgv: ['--expose-gc'],
    stdio: ['ignore', 'ignore', 'inherit', 'ipc'],
  });
  const exited = once(child, 'exit');
  return {
    async ask(command, work) {
      const signal = AbortSignal.timeout(COMMAND_TIMEOUT_MS);
      // A failed send means that the process has died, which `exited` reports.
      child.send({ command, work }, () => {});
      const [{ value, error }] = await Promise.race([
        once(child, 'message', { signal }).catch(() => [{ error: 'No answer in two minutes' }]),
        exited.then(([code, cause]) => [{ error: `The process ended (${cause ?? code})` }]),
      ]);
      if (error !== undefined) throw new Error(error);
      return value;
    },
    async stop() {
      child.kill('SIGKILL');
      await exited;
    },
  };
}
