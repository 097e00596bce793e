// All that the page knows of the backend. It has no MCP client and no server's credentials.
import { useState, useSyncExternalStore } from 'react';
import { createRemoteStore } from 'rxmcp/remote';

export const store = createRemoteStore('/api/mcp');

export const useBackend = () => useSyncExternalStore(store.subscribe, store.getSnapshot);

/** A GET, or a POST if there is a body. */
export async function api<T>(path: string, body?: object): Promise<T> {
  const headers = { 'content-type': 'application/json' };
  const response = await fetch(
    `/api/${path}`,
    body && { method: 'POST', headers, body: JSON.stringify(body) },
  );
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Gives the message of the latest failure, and a function that runs work and notes how it went. */
export function useAttempt() {
  const [problem, setProblem] = useState('');
  const attempt = (work: () => Promise<unknown>) => {
    setProblem('');
    return work().catch((error: Error) => setProblem(error.message));
  };
  return [problem, attempt] as const;
}
