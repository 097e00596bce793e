import { parseLines } from 'dot-properties';
import type { Syntax } from './syntax.js';

/** Java properties, in which Spring starts a new document at `#---` or `!---`. */
export const properties: Syntax = (text) => {
  let pairs: string[][] = [];
  const documents = [pairs];
  for (const line of parseLines(text)) {
    if (Array.isArray(line)) pairs.push(line);
    else if (/^[#!]---\s*$/.test(line)) documents.push((pairs = []));
  }
  return documents
    .filter((lines) => lines.length > 0)
    .map((lines): unknown => Object.fromEntries(lines));
};
