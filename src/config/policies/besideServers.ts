import { isFields, relaxed } from '../data.js';
import { URL_KEYS } from '../entryKeys.js';
import { isHostsFile } from '../folders.js';
import { isNear, UNKNOWN } from '../misspelt.js';
import { DENYING, isNameList, TOOL_LIST_KEYS } from '../toolLists.js';
import { fits } from '../wildcards.js';
import { below, listRule, namesIn } from './layers.js';
import type { Layer, PolicyReader } from './policy.js';

const SERVERS_OFF = ['disabledServers', 'excludeServers', 'blockedServers'];

/** What the readers of the hosts' settings take from the top of any file. */
const READ_ELSEWHERE = [
  ...['disabledMcpServers', 'allowedMcpServers', 'deniedMcpServers'],
  ...['allowMCPServers', 'excludeMCPServers'],
];

/** To a host, these say what needs no approval, and so take nothing away. */
const APPROVALS = ['allowedTools', 'enabledMcpServers'];

// The whole key must fit, since hosts have many such as `include_plan_tool` and `hideToolOutput`.
const VERB =
  '(exclu[ds]|inclu[ds]|disabl|enabl|block|den[yi]|(dis)?allow|hid[de]|filter|black|white|ignor|forbid|only)(e|ed|en|den|ions?|list(ed)?|s)?';
const NOUN = '(mcp)?(tool|server)s?';
const SELECTS = new RegExp(`^(${VERB}${NOUN}|${NOUN}${VERB})$`);
const SPELLINGS = [...TOOL_LIST_KEYS.filter((key) => key !== 'tools'), ...SERVERS_OFF];

const isEntry = (value: unknown) =>
  isFields(value) && ['command', ...URL_KEYS].some((key) => key in value);

/** Whether a value is a server, or a map of them, as where people park the entries that they do not use. */
const holdsServers = (value: unknown) =>
  isEntry(value) || (isFields(value) && Object.values(value).every(isEntry));

function looksLikeRestriction(key: string, value: unknown): boolean {
  if (key === 'disabled' || key === 'enabled') return String(value) === String(key === 'disabled');
  return SELECTS.test(relaxed(key)) || SPELLINGS.some((known) => isNear(key, known));
}

function refuseUnread({ reading, root, place }: Layer, read: readonly string[]): void {
  for (const [key, value] of Object.entries(root)) {
    if (read.includes(key) || !looksLikeRestriction(key, value)) continue;
    const meant =
      !SELECTS.test(relaxed(key)) &&
      SPELLINGS.find((known) => isNear(key, known) && read.includes(known));
    const advice = meant
      ? `Did you mean ${meant}?`
      : 'Use excludeTools or disabledServers, or put it in the entry of the server that it is for.';
    reading.fail(place([key]), `${UNKNOWN} ${advice}`);
  }
}

/** The restrictions that stand beside the map of servers, in any file. One that is not plain is a mistake. */
export const besideServers: PolicyReader = ({ file, dialect }, own) => {
  const layers = [own, below(own, 'mcp')].map((layer) => ({
    ...layer,
    root: Object.fromEntries(Object.entries(layer.root).filter(([, it]) => !holdsServers(it))),
  }));
  // The file of a Kiro or Amazon Q agent has any name, and lists `tools` at its top.
  const isHosts =
    isHostsFile(file) || dialect.placeholders !== 'braces' || isNameList(own.root.tools);
  const read = [...DENYING, ...SERVERS_OFF];
  for (const [index, layer] of layers.entries()) {
    refuseUnread(
      layer,
      index > 0 ? read : [...read, ...READ_ELSEWHERE, ...(isHosts ? APPROVALS : [])],
    );
  }

  const off = namesIn(layers, ...SERVERS_OFF);
  // The top's `excludeTools` is Gemini CLI's key, whose names may start with a server's.
  const denials = layers.flatMap((layer, index) =>
    DENYING.filter((key) => index > 0 || key !== 'excludeTools').map((key) =>
      listRule(layer, key, 'deny'),
    ),
  );
  return { isOff: (server) => off.some((name) => fits(name, server)), rules: () => [denials] };
};
