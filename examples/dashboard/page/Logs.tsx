import { useMcp } from './mcp.js';

export function Logs() {
  const logs = useMcp('logs');
  return (
    <section className="panel logs" aria-label="Logs">
      <h2>Logs</h2>
      <div role="log">
        <ol>
          {logs.map(({ id, level, connection, data }) => (
            <li key={id}>
              <span className={level}>{level}</span>
              <span>{connection}</span>
              <span>{typeof data === 'string' ? data : JSON.stringify(data)}</span>
            </li>
          ))}
        </ol>
      </div>
      {logs.length === 0 && <p className="empty">Servers' log messages appear here.</p>}
    </section>
  );
}
