import { awaitsSignIn } from '../connection/signInWatch.js';
import { isUp } from '../connection/snapshot.js';
import { McpClientError } from '../model/errors.js';
import type { McpTool } from '../model/tool.js';
import { excerpt } from '../data/text.js';
import { isServerName, plainName, serverName } from '../catalog/names/spelling.js';
import { serverBehind } from '../model/serverBehind.js';
import type { CallOrigin, Wanted } from './origin.js';

const bare = (name: string) => name.toLowerCase().replace(/[-_. ]/g, '');

/** The error for a call whose tool is no longer listed. */
export function unlisted(name: string, connection: string): McpClientError {
  const message = `Tool "${excerpt(name)}" was not called, because it is no longer listed.`;
  return new McpClientError('unknown-tool', message, { connection, ran: 'no' });
}

/** The same, or the connection's own error if that is why the tool has left. */
export function toolLeft({ name, connection }: McpTool, origin: CallOrigin): McpClientError {
  const why = serverBehind(connection) && origin.servers.whyAbsent(connection.name);
  return why ?? unlisted(name, connection.name);
}

/** The tools that have their names after their connections, because this name would have been ambiguous. */
function heirsOf(name: string, tools: readonly McpTool[]): string[] {
  const stem = name.replace(/^alt_\d+_/, '');
  return tools.flatMap(({ name: given, connection, definition }) => {
    const prefixed = serverName(connection.name, definition.name);
    const isRenamed = isServerName(given, connection.name, definition.name);
    const wouldHaveIt = plainName(definition.name) === stem || prefixed === name;
    return isRenamed && wouldHaveIt ? `"${given}"` : [];
  });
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
  const { connections } = origin.servers;
  const owner = connections.get(connection ?? origin.awaitingSignIn(name) ?? '');
  const refusal = owner && awaitsSignIn(owner) && owner.snapshot.error;
  if (refusal) return refusal;

  const heirs = renamed ? [] : heirsOf(name, tools);
  if (heirs.length > 1) {
    const message = `There is no tool "${excerpt(name)}", because more than one would have that name. Call ${excerpt(heirs.join(' or '), 1000)}.`;
    return new McpClientError('unknown-tool', message);
  }

  const asked = bare(name);
  const named = renamed ? [...renamed(tools)] : tools.map((tool) => [tool.name, tool] as const);
  const [meant] =
    named.find(([known, tool]) => {
      return bare(known) === asked || (renamed ? tool.name : tool.definition.name) === name;
    }) ?? [];
  const absent = [...connections].filter(([, { snapshot }]) => !isUp(snapshot));
  const states = absent
    .map(
      ([known, each]) =>
        `"${known}" (${awaitsSignIn(each) ? 'needs a sign-in' : each.snapshot.state})`,
    )
    .join(', ');
  const message = [
    `There is no tool "${excerpt(name)}".`,
    meant && `Did you mean "${excerpt(meant)}"?`,
    states && `These connections are not ready: ${states}.`,
    !meant && !states && 'Look for its name in the list of tools.',
  ];
  return new McpClientError('unknown-tool', message.filter(Boolean).join(' '), {
    cause: absent.map(([, { snapshot }]) => snapshot.error).find(Boolean),
  });
}
