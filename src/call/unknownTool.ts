import { awaitsSignIn } from '../connection/signInWatch.js';
import { isUp } from '../connection/snapshot.js';
import { McpClientError } from '../model/errors.js';
import type { McpTool } from '../model/tool.js';
import { excerpt } from '../data/values.js';
import { isServer } from '../model/warnings.js';
import type { Wanted } from './findTool.js';
import type { CallOrigin } from './scope.js';

const bare = (name: string) => name.toLowerCase().replace(/[-_. ]/g, '');

/** The error for a call whose tool is no longer listed. */
export function unlisted(name: string, connection: string): McpClientError {
  const message = `Tool "${excerpt(name)}" was not called, because it is no longer listed.`;
  return new McpClientError('unknown-tool', message, { connection });
}

/** The same, or the connection's own error if that is why the tool has left. */
export function toolLeft({ name, connection }: McpTool, origin: CallOrigin): McpClientError {
  const why = isServer(connection) ? origin.connections.whyAbsent(connection.name) : undefined;
  return why ?? unlisted(name, connection.name);
}

/**
 * The error for a name that is not among `tools`. Why a connection is not ready is only its cause,
 * since the message may go to a model or to another user.
 */
export function unknownTool(
  { name, connection, renamed }: Wanted,
  tools: readonly McpTool[],
  origin: CallOrigin,
): McpClientError {
  if (typeof name !== 'string') {
    return new McpClientError('unknown-tool', "Give the tool's name first, then its arguments.");
  }
  const { all } = origin.connections;
  const owner = connection ?? origin.awaitingSignIn(name);
  const refusal = all.find((each) => each.name === owner && awaitsSignIn(each))?.snapshot.error;
  if (refusal) return refusal;

  const asked = bare(name);
  const named = renamed ? [...renamed(tools)] : tools.map((tool) => [tool.name, tool] as const);
  const [meant] =
    named.find(([known, tool]) => {
      return bare(known) === asked || (renamed ? tool.name : tool.definition.name) === name;
    }) ?? [];
  const absent = all.filter(({ snapshot }) => !isUp(snapshot));
  const states = absent
    .map(
      (each) => `"${each.name}" (${awaitsSignIn(each) ? 'needs a sign-in' : each.snapshot.state})`,
    )
    .join(', ');
  const message = [
    `There is no tool "${excerpt(name)}".`,
    meant && `Did you mean "${excerpt(meant)}"?`,
    states && `These connections are not ready: ${states}.`,
    !meant && !states && 'Look for its name in the list of tools.',
  ];
  return new McpClientError('unknown-tool', message.filter(Boolean).join(' '), {
    cause: absent.find(({ snapshot }) => snapshot.error)?.snapshot.error,
  });
}
