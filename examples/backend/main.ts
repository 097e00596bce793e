import { startService } from './service.js';
import { startWorkspace } from './workspace.js';

const workspace = await startWorkspace();
const service = await startService(workspace.url, Number(process.env.PORT ?? 3000));

console.log(`Backend: ${service.url}

An editor and a reader see different tools:
  curl -H 'Authorization: Bearer editor-key' ${service.url}/tools
  curl -H 'Authorization: Bearer reader-key' ${service.url}/tools

A call streams its progress. Press Ctrl-C in curl, and it is cancelled at the MCP server:
  curl -N -H 'Authorization: Bearer reader-key' -d '{"pages":10}' ${service.url}/tools/build_report
`);

workspace.activity$.subscribe(({ account, tool, outcome }) =>
  console.log(`MCP server: ${tool} for ${account} ${outcome}`),
);

for (const signal of ['SIGINT', 'SIGTERM']) {
  process.once(signal, () => service.close().then(workspace.close));
}
