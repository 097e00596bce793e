import type { Tool } from '@modelcontextprotocol/client';
import type { McpTool, ToolOperator } from '../model/tool.js';
import { sameData } from '../data/values.js';
import { readShape } from '../schema/readShape.js';
import { writeShape } from '../schema/writeShape.js';
import { mapTools } from './mapTools.js';
import { safeName } from '../catalog/names/safeName.js';

type InputSchema = Tool['inputSchema'];

/** Anthropic refuses a whole request over one argument whose name does not fit this. */
const ARGUMENT_NAME = /^[\w.-]{1,64}$/;

function aliasesFor(keys: readonly string[]): Map<string, string> {
  const taken = new Set(keys);
  const unfit = keys.filter((key) => !ARGUMENT_NAME.test(key));
  return new Map(
    unfit.map((key) => {
      const alias = safeName(key, taken, 'arg');
      taken.add(alias);
      return [key, alias];
    }),
  );
}

function withAliases(schema: InputSchema, aliases: ReadonlyMap<string, string>): InputSchema {
  const properties = Object.entries(schema.properties ?? {}).map(([key, value]) => {
    const alias = aliases.get(key);
    if (alias === undefined) return [key, value] as const;
    const property = value as { description?: string };
    const description = `${property.description ?? ''} (stands for: ${key})`.trim();
    return [alias, { ...property, description }] as const;
  });
  return {
    ...schema,
    properties: Object.fromEntries(properties),
    ...(schema.required && { required: schema.required.map((key) => aliases.get(key) ?? key) }),
  };
}

/** Chat and adapters convert what a view may have converted, and a second pass would take a closed, empty object for a map. */
const converted = new WeakSet<InputSchema>();

function portable(tool: McpTool): McpTool {
  if (converted.has(tool.definition.inputSchema)) return tool;
  const written = writeShape(readShape(tool.definition.inputSchema), true) as InputSchema;
  const aliases = aliasesFor(Object.keys(written.properties ?? {}));
  const inputSchema = withAliases(written, aliases);
  if (sameData(inputSchema, tool.definition.inputSchema)) return tool;
  converted.add(inputSchema);
  const definition = { ...tool.definition, inputSchema };
  if (aliases.size === 0) return { ...tool, definition };

  const originals = new Map([...aliases].map(([key, alias]) => [alias, key]));
  const restore = (args: object) =>
    Object.fromEntries<unknown>(
      Object.entries(args).map(([key, value]) => [originals.get(key) ?? key, value]),
    );
  return {
    ...tool,
    definition,
    invoke: (args, options) => tool.invoke(args && restore(args), options),
  };
}

/**
 * Gives each tool an input schema that OpenAI, Anthropic, Gemini and llama.cpp all accept.
 *
 * @remarks
 * References are inlined, recursion is cut, a union at the root becomes one object, and rules that a
 * provider would refuse move into `description`. An argument with a name such as `$top` gets an
 * alias, which calls turn back. The tool gets a copy of its `definition`: the connection and the
 * operators before this one keep the server's own.
 *
 * A map keeps `additionalProperties`, which Gemini takes in `parametersJsonSchema` but not in `parameters`.
 *
 * @example
 * ```ts
 * mcp.view(portableNames(), portableSchemas());
 * ```
 */
export function portableSchemas(): ToolOperator {
  return mapTools(portable);
}
