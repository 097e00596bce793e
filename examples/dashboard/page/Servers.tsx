import { useState } from 'react';
import type { ConnectionStatus } from 'rxmcp';
import { control, demoServers } from './demoServers.js';
import { useMcp } from './mcp.js';

const TRANSPORTS = { http: 'Streamable HTTP', sse: 'SSE', ws: 'WebSocket' };

function Server({ name, status }: { name: string; status: ConnectionStatus }) {
  const [server, setServer] = useState(demoServers[name]!);
  const tools = useMcp('tools').filter(({ connection }) => connection === name);
  const calls = useMcp('calls').filter(({ connection }) => connection === name);
  const toggle = () => control(name, server.running ? 'stop' : 'start').then(setServer);

  return (
    <article className="panel server" aria-label={name}>
      <h2>{name}</h2>
      <span role="status" className={`badge ${status.state}`}>
        {status.state}
      </span>
      <button onClick={toggle}>{server.running ? 'Stop' : 'Start'}</button>
      <p title={status.error?.message}>
        {TRANSPORTS[server.transport]} ·{' '}
        {status.error
          ? `${status.error.code} error · attempt ${status.attempt}`
          : `${tools.length} tools · ${calls.length} in flight`}
      </p>
    </article>
  );
}

export function Servers() {
  return (
    <section className="servers" aria-label="Servers">
      {Object.entries(useMcp('connections')).map(([name, status]) => (
        <Server key={name} name={name} status={status} />
      ))}
    </section>
  );
}
