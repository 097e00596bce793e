import { parseLines, type Comment, type Pair } from 'dot-properties';
import type { Syntax } from './syntax.js';

/** Java properties, in which Spring starts a new document at `#---` or `!---`. */
export const properties: Syntax = (text, report) => {
  let pairs: [string, string][] = [];
  const documents = [pairs];
  for (const line of parseLines(text, true)) {
    if (line.type === 'COMMENT' && /^[#!]---\s*$/.test((line as Comment).comment)) {
      documents.push((pairs = []));
    } else if (line.type === 'PAIR') {
      const {
        key,
        value,
        range: [, , start, end],
      } = line as Required<Pair> & { range: Range };
      // Java keeps the blanks at the end of a line. They are meant only when they are escaped.
      const written = text.slice(start, end);
      const blanks = written.trimEnd().endsWith('\\')
        ? 0
        : written.length - written.trimEnd().length;
      const kept = value.slice(0, value.length - blanks);
      if (/^spring\.ai\.mcp\./i.test(key) && /^(["']).*\1$/.test(kept)) {
        report.warn(start, 'in a properties file, quotes are part of the value. Remove them.');
      }
      pairs.push([key, kept]);
    }
  }
  return documents.filter(({ length }) => length > 0).map((lines) => Object.fromEntries(lines));
};

type Range = [keyStart: number, keyEnd: number, valueStart: number, valueEnd: number];
