import cliTruncate from 'cli-truncate';
import stringWidth from 'string-width';
import { stringifyExact } from '../data/json.js';

// eslint-disable-next-line no-control-regex -- Colours are dropped, since many servers log in them.
const COLOUR = /\u001b\[[\d;]*m/g;
// Besides controls, what reorders or breaks a line unseen.
const UNSAFE = /[^\P{Cc}\n\t]|[\u2028-\u202e\u2066-\u2069]/gu;

function escape(character: string): string {
  return `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
}

/** Text that cannot steer a terminal: of all controls, only newlines and tabs stay as they are. */
export function printable(text: string): string {
  return text.replaceAll('\r\n', '\n').replace(COLOUR, '').replace(UNSAFE, escape);
}

/** Printable text that cannot pass for a further line either. */
export function oneLine(text: string): string {
  return printable(text).replace(/\s+/g, ' ').trim();
}

/** JSON that is safe to print and parses to exactly `value`. */
export function toJson(value: unknown, indentation?: number): string {
  return stringifyExact(value, undefined, indentation).replace(UNSAFE, escape);
}

/** Shifts all lines to the right. */
export function indent(text: string): string {
  return text.trimEnd().replace(/^/gm, '  ');
}

/** Cuts a printable line to a terminal's width. */
export function fit(line: string, columns: number): string {
  // Measuring is slow, and a description may be a book.
  return cliTruncate(line.slice(0, columns * 8), columns);
}

/** Aligns rows in columns. Given a width, the last column is cut to fit it. */
export function table(rows: readonly (readonly string[])[], columns?: number): string {
  const cells = rows.map((row) => row.map(oneLine));
  const widths = (cells[0] ?? [])
    .slice(0, -1)
    .map((_, index) =>
      cells.reduce((most, row) => Math.max(most, stringWidth(row[index] ?? '')), 0),
    );
  const used = widths.reduce((sum, width) => sum + width + 2, 0);
  const draw = (cell: string, index: number) => {
    const width = widths[index];
    if (width !== undefined) return cell + ' '.repeat(width - stringWidth(cell) + 2);
    return columns ? fit(cell, Math.max(columns - used, 12)) : cell;
  };
  return cells.map((row) => row.map(draw).join('').trimEnd()).join('\n');
}
