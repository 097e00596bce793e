import type { SubmitEvent } from 'react';
import { api, useAttempt, useBackend } from './backend.js';

export interface Server {
  name: string;
  url: string;
}

export function Servers({ demo }: { demo: Server }) {
  const { connections, tools } = useBackend();
  const [problem, attempt] = useAttempt();
  const offered = demo.name in connections ? undefined : demo;

  function add(event: SubmitEvent<HTMLFormElement>) {
    event.preventDefault();
    const server = Object.fromEntries(new FormData(event.currentTarget));
    void attempt(() => api('servers', server));
  }
  const post = (path: string) => attempt(() => api(path, {}));
  const signIn = (name: string) =>
    attempt(async () => location.assign((await api<Server>(`servers/${name}/sign-in`, {})).url));

  return (
    <section aria-label="Servers">
      <h2>Your servers</h2>
      {Object.entries(connections).map(([name, { state, error }]) => {
        const needsSignIn = error?.code === 'unauthorized';
        const own = tools.filter(({ connection }) => connection === name);
        return (
          <article key={name} aria-label={name}>
            <h3>
              {name} <span className={`badge ${state}`}>{needsSignIn ? 'signed out' : state}</span>
            </h3>
            {error && !needsSignIn && <p>{error.message}</p>}
            {own.map(({ definition }) => (
              <p key={definition.name}>
                <code>{definition.name}</code> {definition.description}
              </p>
            ))}
            <footer>
              {needsSignIn && (
                <button className="primary" onClick={() => signIn(name)}>
                  Sign in
                </button>
              )}
              {!error && <button onClick={() => post(`servers/${name}/sign-out`)}>Sign out</button>}
              <button onClick={() => post(`servers/${name}/remove`)}>Remove</button>
            </footer>
          </article>
        );
      })}
      <form key={Object.keys(connections).join()} onSubmit={add}>
        <p>{offered ? 'The demo server is filled in for you.' : 'Add any public MCP server.'}</p>
        <label>
          Name <input name="name" required defaultValue={offered?.name} />
        </label>
        <label>
          URL <input name="url" type="url" required defaultValue={offered?.url} />
        </label>
        <button className={offered && 'primary'}>Add server</button>
      </form>
      {problem && <p role="alert">{problem}</p>}
    </section>
  );
}
