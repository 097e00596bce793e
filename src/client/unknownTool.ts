import { McpClientError } from '../core/errors.js';
import type { McpTool } from '../core/tool.js';
import { excerpt } from '../core/values.js';
import type { Registry } from './registry.js';

const bare = (name: string) => name.toLowerCase().replace(/[-_. ]/g, '');

/**
 * The error for a name that is not among `tools`. Why a connection is not ready is only its cause,
 * since the message may go to a model or to another user.
 */
export function unknownTool(
  name: unknown,
  tools: readonly McpTool[],
  { servers }: Registry,
): McpClientError {
  if (typeof name !== 'string') {
    return new McpClientError('unknown-tool', "Give the tool's name first, then its arguments.");
  }
  const asked = bare(name);
  const meant = tools.find((tool) => bare(tool.name) === asked || tool.definition.name === name);
  const absent = servers
    .map(({ connection }) => ({ name: connection.name, ...connection.snapshot }))
    .filter(({ state }) => state !== 'ready');
  const states = absent.map(({ name, state }) => `"${name}" (${state})`).join(', ');
  const message = [
    `There is no tool "${excerpt(name)}".`,
    meant && `Did you mean "${excerpt(meant.name)}"?`,
    states && `These connections are not ready: ${states}.`,
    !meant && !states && 'Look for its name in the list of tools.',
  ];
  return new McpClientError('unknown-tool', message.filter(Boolean).join(' '), {
    cause: absent.find(({ error }) => error)?.error,
  });
}
