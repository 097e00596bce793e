import { map } from 'rxjs';
import type { McpTool } from '../index.js';
import { findTool, firstCatalog } from './catalog.js';
import type { Command } from './command.js';
import { EXIT } from './exit.js';
import { indent, oneLine, table, toJson } from './text.js';

function asData({ name, connection, definition }: McpTool): object {
  return { name, server: connection.name, definition };
}

function details({ name, connection, definition }: McpTool): string {
  const { description, inputSchema, outputSchema } = definition;
  return [
    oneLine(`${name} (${definition.name} on ${connection.name})`),
    description && indent(description),
    `Input schema:\n${toJson(inputSchema, 2)}`,
    outputSchema && `Output schema:\n${toJson(outputSchema, 2)}`,
  ]
    .filter(Boolean)
    .join('\n\n');
}

function listing(tools: readonly McpTool[], columns: number | undefined): string {
  const rows = tools.map(({ name, connection, definition }) => [
    name,
    connection.name,
    definition.description ?? definition.title ?? '',
  ]);
  return table([['NAME', 'SERVER', 'DESCRIPTION'], ...rows], columns);
}

/** `rxmcp tools [NAME]`. A list that lacks a failed server's tools is printed, but is no success. */
export function tools(name: string | undefined, asJson: boolean): Command {
  return (client, terminal) =>
    firstCatalog(client, terminal).pipe(
      map((catalog) => {
        if (name !== undefined) {
          const tool = findTool(catalog, name);
          terminal.print(asJson ? toJson(asData(tool), 2) : details(tool));
          return EXIT.ok;
        }
        if (asJson) terminal.json(catalog.tools.map(asData));
        else if (catalog.tools.length > 0)
          terminal.print(listing(catalog.tools, terminal.width('stdout')));
        else terminal.note('There are no tools.');
        return catalog.failed.length > 0 ? EXIT.connection : EXIT.ok;
      }),
    );
}
