import { isDeepStrictEqual } from 'node:util';
import { listOf } from '../../data/codecs.js';
import type { ConnectionConfig } from '../../index.js';
import * as t from 'io-ts';
import { list, refine, text } from '../codecs.js';
import { hostExpander, type Host } from '../hostVariables.js';
import { Mistake } from '../reading.js';
import { fits } from '../wildcards.js';
import { settingAt } from './layers.js';
import type { Layer, Policy } from './policy.js';

interface Matcher {
  readonly serverName?: string;
  readonly serverUrl?: string;
  readonly serverCommand?: readonly string[];
}

/** Origin and path are matched apart, so that a `*` in the host cannot reach into the path. */
function urlFits(pattern: string, address: string | URL): boolean {
  const { protocol, host, pathname, search } = new URL(address);
  const [, origin = '', path = ''] = /^(.*?:\/\/[^/]*|[^/]*)(.*)$/s.exec(pattern) ?? [];
  const port = /^(https|wss):/.test(protocol) ? 443 : 80;
  const name = host.replace(/\.(?=:|$)/, '');
  return (
    [name, `${name}:${port}`].some((it) => fits(origin.toLowerCase(), `${protocol}//${it}`)) &&
    [pathname, pathname + search].some((it) => fits(path || '*', it))
  );
}

function matches(matcher: Matcher, server: string, config: ConnectionConfig): boolean {
  const { serverName, serverUrl, serverCommand } = matcher;
  if (serverUrl !== undefined) return 'url' in config && urlFits(serverUrl, config.url);
  if (!serverCommand) return serverName === server;
  return (
    'command' in config &&
    isDeepStrictEqual(serverCommand, [config.command, ...(config.args ?? [])])
  );
}

/** The lists of allowed and denied servers, which Claude Code, Copilot CLI and VS Code write alike. */
export function serverLists(
  host: Host,
  allowing: readonly Layer[],
  denying: readonly Layer[],
  [allowKey, denyKey]: readonly [string, string] = ['allowedMcpServers', 'deniedMcpServers'],
): Policy['refusal'] {
  const expand = hostExpander(host)();
  const keys = t.partial(
    { serverName: text(expand), serverUrl: text(expand), serverCommand: list(expand, false) },
    'a map with a serverName, serverUrl or serverCommand',
  );
  const matcher = refine(keys as t.Type<Matcher>, (found) => {
    if ((found.serverName ?? found.serverUrl ?? found.serverCommand) !== undefined) return found;
    throw new Mistake(`must be ${keys.name}.`);
  });
  const listsAt = (layers: readonly Layer[], key: string) =>
    layers.flatMap((layer) => {
      const matchers = settingAt(layer, key, listOf(matcher));
      return matchers ? [{ matchers, place: layer.place([key]) }] : [];
    });
  const [allowLists, denyLists] = [listsAt(allowing, allowKey), listsAt(denying, denyKey)];
  const allowed = allowLists.flatMap(({ matchers }) => matchers);

  return (server, config) => {
    const isThisOne = (it: Matcher) => matches(it, server, config);
    const denial = denyLists.find(({ matchers }) => matchers.some(isThisOne));
    if (denial) return `${denial.place} has it.`;
    // Anyone can choose a name, so names count only where no address of that kind is listed.
    const addresses = allowed.filter((it) => ('url' in config ? it.serverUrl : it.serverCommand));
    const isAllowed = (addresses.length > 0 ? addresses : allowed).some(isThisOne);
    return allowLists[0] && !isAllowed ? `${allowLists[0].place} does not have it.` : undefined;
  };
}
