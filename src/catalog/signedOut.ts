import type { Servers } from '../call/origin.js';
import type { McpTool } from '../model/tool.js';

/** Remembers the tools that have left a catalog because their connection needs a sign-in. */
export class SignedOut {
  #owners: Map<string, string> | undefined;

  constructor(private readonly servers: Servers) {}

  /** Takes a list that is about to be replaced. */
  readonly note = (before: readonly McpTool[]): void => {
    for (const [name, { setup, snapshot }] of this.servers.connections) {
      if (!setup.sharesTokens || snapshot.isListed) continue;
      const own = before.filter(({ connection }) => connection.name === name);
      for (const tool of own) (this.#owners ??= new Map()).set(tool.name, name);
    }
  };

  /** The name of such a tool's connection. */
  ownerOf(tool: string): string | undefined {
    return this.#owners?.get(tool);
  }
}
