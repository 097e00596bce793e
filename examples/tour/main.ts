// Three real servers as one catalog. Run with `npm start`.
import { createRequire } from 'node:module';
import { fileURLToPath } from 'node:url';
import { filter, firstValueFrom, map, take } from 'rxjs';
import { createAsyncClient, resultText } from 'rxmcp';

const server = (name: string, ...args: string[]) => ({
  command: process.execPath,
  args: [
    createRequire(import.meta.url).resolve(`@modelcontextprotocol/${name}/dist/index.js`),
    ...args,
  ],
});
const folder = (name: string) => fileURLToPath(new URL(name, import.meta.url));

function drawBar(progress: number, total: number): void {
  const filled = Math.round((30 * progress) / total);
  const bar = `  [${'#'.repeat(filled).padEnd(30, '.')}] ${progress}/${total}`;
  const redraw = process.stdout.isTTY && progress < total;
  process.stdout.write(`${bar}${redraw ? '\r' : '\n'}`);
}

const mcp = createAsyncClient({
  connections: {
    north: server('server-filesystem', folder('north')),
    south: server('server-filesystem', folder('south')),
    everything: server('server-everything', 'stdio'),
  },
});

try {
  await mcp.ready();
  const tools = await firstValueFrom(mcp.tools$);
  console.log(`One catalog of ${tools.length} tools:`);
  for (const connection of ['north', 'south', 'everything']) {
    const names = tools
      .filter((tool) => tool.connection.name === connection)
      .map(({ name }) => name);
    console.log(
      `  ${connection.padEnd(10)} ${names.slice(0, 3).join(', ')} and ${names.length - 3} more`,
    );
  }

  console.log('\nThe same tool on two servers:');
  for (const [tool, place] of [
    ['read_text_file', 'north'],
    ['alt_1_read_text_file', 'south'],
  ] as const) {
    const text$ = mcp
      .callTool(tool, { path: folder(`${place}/weather.txt`) })
      .pipe(map(resultText));
    console.log(`  ${tool.padEnd(21)} ${(await firstValueFrom(text$)).trim()}`);
  }

  const longCall = (duration: number, steps: number) =>
    mcp.streamTool('trigger_long_running_operation', { duration, steps });
  console.log('\nA long call is a stream:');
  await longCall(1.5, 5).forEach((event) => {
    if (event.type === 'progress') drawBar(event.progress, event.total ?? 5);
    else console.log(`  ${resultText(event.result)}`);
  });

  console.log('\nUnsubscribing cancels:');
  const ended = firstValueFrom(mcp.events$.pipe(filter((event) => event.type === 'call-end')));
  await longCall(3, 10)
    .pipe(
      filter((event) => event.type === 'progress'),
      take(2),
    )
    .forEach(({ progress, total = 10 }) => drawBar(progress, total));
  console.log(`${process.stdout.isTTY ? '\n' : ''}  The call ended as "${(await ended).outcome}".`);
} finally {
  await mcp.close();
}
console.log('\nClosed. No server is left running.');
