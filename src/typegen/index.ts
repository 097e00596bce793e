import { byCodeUnits } from '../data/sortKeys.js';
import type { McpTool } from '../index.js';
import { Aliases } from './references.js';
import { schemaType } from './schemaType.js';
import { block, comment, propertyName } from './text.js';

type Listed = Pick<McpTool, 'name' | 'definition'>;

const HEADER = '// Written by `rxmcp types`. Run it again when the servers change.';

function entryOf({ name, definition }: Listed, aliases: Aliases): string[] {
  const { description, title, inputSchema, outputSchema } = definition;
  const input = { aliases, prefix: `${name} arguments`, isInput: true };
  const output = { aliases, prefix: `${name} result`, isInput: false };
  const members = [
    `arguments: ${schemaType({ ...inputSchema, type: 'object' }, input)};`,
    ...(outputSchema ? [`structuredContent: ${schemaType(outputSchema, output)};`] : []),
  ];
  return [...comment(description || title), `${propertyName(name)}: ${block(members)};`];
}

/**
 * The text of a module that exports `interface Tools`, for `createSyncClient<Tools>()`. It imports
 * nothing, and depends on the order neither of the tools nor of their schemas' keys.
 */
export function toolTypes(tools: readonly Listed[]): string {
  const aliases = new Aliases();
  const entries = tools
    .toSorted((a, b) => byCodeUnits(a.name, b.name))
    .flatMap((tool) => entryOf(tool, aliases));
  const declaration = `export interface Tools ${block(entries)}`;
  return `${[HEADER, declaration, ...aliases.declarations()].join('\n\n')}\n`;
}
