import { decode, duration, list, refine, text, textMap, word, type Scope } from '../codecs.js';
import { fieldsAt, isFields, own, type Fields } from '../data.js';
import { Mistake } from '../reading.js';
import type { Dialect } from './dialect.js';
import { longerOf } from './timeouts.js';

/** Adds to the map at `key`. One that is no map is left as it is, to be reported later. */
function extended(fields: Fields, key: string, added: Fields): unknown {
  const isLeft = Object.keys(added).length === 0 || !isFields(fields[key] ?? {});
  return isLeft ? fields[key] : { ...added, ...fieldsAt(fields, key) };
}

function translate(scope: Scope, fields: Fields): Fields {
  const { reading, expand } = scope;
  const token = refine(word(expand), (name) => {
    const value = own(reading.env, name)?.trim();
    if (value) return value;
    // People paste the token itself here.
    const variable = /^[A-Z][A-Z\d_]*$/.test(name) ? name : 'the variable that it names';
    throw new Mistake(`${variable} is not set. Set it in the environment.`);
  });
  const props = {
    env_vars: list(expand, false),
    env_http_headers: textMap(() => text(expand)),
    bearer_token_env_var: token,
    startup_timeout_sec: duration(expand, 's'),
    startup_timeout_ms: duration(expand),
    tool_timeout_sec: duration(expand, 's'),
  };
  const { env_vars } = fields;
  const names = Array.isArray(env_vars)
    ? env_vars.map((item: unknown) => (isFields(item) ? item.name : item))
    : env_vars;
  const found = decode(scope, props, { ...fields, env_vars: names });

  // As in Codex, a variable that is not set is not passed on.
  const valuesOf = (variables: readonly (readonly [string, string])[]): Fields =>
    Object.fromEntries(
      variables.flatMap(([key, name]) => {
        const value = own(reading.env, name);
        return value ? [[key, value]] : [];
      }),
    );
  const bearer = found.bearer_token_env_var;
  return {
    requestTimeoutMs: longerOf(
      found.startup_timeout_sec ?? found.startup_timeout_ms,
      found.tool_timeout_sec,
    ),
    ...Object.fromEntries(Object.entries(fields).filter(([key]) => !Object.hasOwn(props, key))),
    // Its policy reads this one.
    default_tools_approval_mode: undefined,
    env: extended(fields, 'env', valuesOf(found.env_vars?.map((name) => [name, name]) ?? [])),
    headers: extended(fields, 'headers', {
      ...valuesOf(Object.entries(found.env_http_headers ?? {})),
      ...(bearer && { Authorization: `Bearer ${bearer}` }),
    }),
  };
}

/** Codex's `config.toml`. It has no placeholders: keys of their own name the variables. */
export const codex: Dialect = {
  matches: ({ root }) => 'mcp_servers' in root && !('mcpServers' in root),
  path: () => ['mcp_servers'],
  placeholders: 'none',
  translate,
};
