import type { Tool } from '@modelcontextprotocol/client';
import { isRecord } from '../data/values.js';
import { termsOf } from './terms.js';

/** What a search reads of a tool. The tools of both facades fit. */
export interface SearchableTool {
  readonly name: string;
  readonly definition: Tool;
  readonly connection: {
    readonly name: string;
    readonly initializeResult?: { readonly serverInfo: { readonly name: string } };
  };
}

/** How much a word counts, by where it stands. */
const WEIGHTS = { name: 1.5, description: 1, server: 1, parameters: 0.5 };
/** What is read of a description, and of a schema's texts, so that one huge tool cannot stall a search. */
const MAX_TEXT_LENGTH = 10_000;
const MAX_SCHEMAS = 500;

/** The names, descriptions and choices of a schema's parameters, outermost first. */
function parameterTexts(root: unknown): unknown[] {
  let texts: unknown[] = [];
  const schemas = [root];
  for (const schema of schemas) {
    if (!isRecord(schema)) continue;
    const { properties, $defs, definitions, items, anyOf, oneOf, allOf } = schema;
    texts = texts.concat(Object.keys(properties ?? {}), schema.description, schema.enum);
    for (const group of [properties, $defs, definitions, anyOf, oneOf, allOf, items && [items]]) {
      if (group)
        schemas.push(...(Object.values(group) as unknown[]).slice(0, MAX_SCHEMAS - schemas.length));
    }
  }
  return texts;
}

function termsIn(texts: readonly unknown[]): string[] {
  const text = texts.filter((each) => typeof each === 'string').join(' ');
  return termsOf(text.slice(0, MAX_TEXT_LENGTH));
}

/** The terms of several names for one thing, each once. */
function termsOfAliases(...names: readonly unknown[]): string[] {
  return [...new Set(termsIn(names))];
}

/** A tool's terms, each with how much it counts. */
export function weightedTerms({
  name,
  definition,
  connection,
}: SearchableTool): Map<string, number> {
  const { title, annotations, description, inputSchema } = definition;
  const weights = new Map<string, number>();
  const count = (terms: readonly string[], weight: number) =>
    terms.forEach((term) => weights.set(term, (weights.get(term) ?? 0) + weight));
  count(termsOfAliases(name, definition.name, title, annotations?.title), WEIGHTS.name);
  count(termsIn([description]), WEIGHTS.description);
  count(
    termsOfAliases(connection.name, connection.initializeResult?.serverInfo.name),
    WEIGHTS.server,
  );
  count(termsIn(parameterTexts(inputSchema)), WEIGHTS.parameters);
  return weights;
}
