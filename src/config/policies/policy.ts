import type { ConnectionConfig } from '../../index.js';
import type { Scope } from '../codecs.js';
import type { Fields } from '../data.js';
import type { Host } from '../hostVariables.js';
import { narrowest, type ToolLists } from '../toolLists.js';

/** What a host's settings say about some of a server's tools. */
export interface Rule {
  /** Patterns for the server's own names. */
  readonly tools: readonly string[];
  /** `inspect` refuses only certain calls, by a test that we cannot make. */
  readonly effect: 'allow' | 'ask' | 'deny' | 'inspect';
  readonly place: string;
}

/** What a host's settings say about its servers, in the loaded file and in the host's other files. */
export interface Policy {
  /** Whether the user has switched a server off. */
  readonly isOff?: (server: string) => boolean;
  /** Why a server may not be used, if it may not. */
  readonly refusal?: (server: string, config: ConnectionConfig) => string | undefined;
  /** Lists of rules, in each of which the last that matches wins. A tool must pass all lists. */
  readonly rules?: (server: string) => readonly (readonly Rule[])[];
}

/** One of a host's settings files, or a map in it. */
export interface Layer extends Scope {
  readonly root: Fields;
}

/** Reads one host's policy for a file, which is `own`. There is none if the file is not that host's. */
export type PolicyReader = (host: Host, own: Layer) => Policy | undefined;

const UNENFORCED = {
  ask: 'asks before a call, so those tools are left out. To keep them, change that rule, or copy the entry of the server to a file of your own. In a program, you can use requireApproval and set hasApproval.',
  inspect: 'refuses some calls by a test that rxmcp cannot make, so those tools are left out.',
};

/** The tools that rules admit. Where two lists cannot say the same, they hide more, never less. */
export function admittedBy({ reading }: Scope, groups: readonly (readonly Rule[])[]): ToolLists {
  const apply = (lists: ToolLists, { tools, effect, place }: Rule): ToolLists => {
    if (tools.length === 0) return lists;
    const isAllowed = effect === 'allow' || (effect === 'ask' && reading.options.hasApproval);
    if (!isAllowed && effect !== 'deny') reading.warn(place, UNENFORCED[effect]);
    if (tools.includes('*')) return isAllowed ? {} : { includeTools: [] };
    const { includeTools, excludeTools } = lists;
    if (!isAllowed) return { includeTools, excludeTools: [...(excludeTools ?? []), ...tools] };
    return {
      includeTools: includeTools && [...includeTools, ...tools],
      excludeTools: excludeTools?.filter((name) => !tools.includes(name)),
    };
  };
  // A rule for the whole server overrides all before it, which then need no warning.
  const inForce = (rules: readonly Rule[]) =>
    rules.slice(
      Math.max(
        0,
        rules.findLastIndex(({ tools }) => tools.includes('*')),
      ),
    );
  return narrowest(...groups.map((rules) => inForce(rules).reduce(apply, {})));
}

/** The rules for a list of the only tools to use. Without a list, there are none. */
export function only(tools: readonly string[] | undefined, place: string): readonly Rule[] {
  if (!tools) return [];
  return [
    { tools: ['*'], effect: 'deny', place },
    { tools, effect: 'allow', place },
  ];
}

/** The rule groups of files that override each other. Another file can hide a tool, but cannot bring one back that `own` hides. */
export function stacked(
  layers: readonly Layer[],
  own: Layer,
  rulesOf: (layers: readonly Layer[]) => readonly Rule[],
): readonly (readonly Rule[])[] {
  return [rulesOf([own]), rulesOf(layers)];
}
