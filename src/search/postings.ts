import type { Tool } from '@modelcontextprotocol/client';
import SearchableMap from 'minisearch/SearchableMap';
import { sameData } from '../data/values.js';
import { isUnspaced } from './terms.js';
import { weightedTerms, type SearchableTool } from './weightedTerms.js';

/** How many times its longest list a table may grow to, through tools that have changed or that views have rewritten. */
const MAX_GROWTH = 4;

/** Whether a text has spaces between its words. */
export type Script = 'spaced' | 'unspaced';
export const scriptOf = (term: string): Script => (isUnspaced(term) ? 'unspaced' : 'spaced');

/** The text of one tool. It does not hold the tool, which may be one user's. */
export interface Entry {
  /** Counts up from 0 in each table. */
  readonly id: number;
  readonly definition: Tool;
  readonly connection: string;
  readonly server: string | undefined;
  /** Distinct terms, by script: a long description in Chinese must not bury an English name. */
  readonly lengths: Readonly<Record<Script, number>>;
  /** An earlier entry with the same name. */
  readonly namesake: Entry | undefined;
}

/** The entries that have a term, and how much it counts in each. */
export interface Matches {
  readonly entries: Entry[];
  readonly weights: number[];
}

/**
 * Which tools have which terms. It only grows, so that many lists can share it, each seeing only its own tools.
 *
 * @remarks
 * The terms are kept in MiniSearch's tree, but not scored by its `search()`. That makes several
 * objects for each match, which is too slow for a word that thousands of tools have.
 */
export class Postings {
  /** How many entries it has. */
  size = 0;
  readonly terms = {
    spaced: new SearchableMap<Matches>(),
    // The tree tries each first character in turn, and these scripts have thousands.
    unspaced: new Map<string, Matches>(),
  };
  readonly #byName = new Map<string, Entry>();
  #longestList = 0;

  /** Whether most of it is likely to be out of use, so that new lists should begin another. */
  get isOutgrown(): boolean {
    return this.size > MAX_GROWTH * this.#longestList;
  }

  /** Notes how many of its entries one list uses. */
  noteList(length: number): void {
    this.#longestList = Math.max(this.#longestList, length);
  }

  /** A tool's entry. Its text is read only if that is new. */
  entryOf(tool: SearchableTool): Entry {
    const { name, definition, connection } = tool;
    const server = connection.initializeResult?.serverInfo.name;
    const namesake = this.#byName.get(name);
    for (let known = namesake; known; known = known.namesake) {
      const isSameServer = known.connection === connection.name && known.server === server;
      if (isSameServer && sameData(known.definition, definition)) return known;
    }
    const lengths = { spaced: 0, unspaced: 0 };
    const id = this.size++;
    const entry = { id, definition, connection: connection.name, server, lengths, namesake };
    this.#byName.set(name, entry);
    weightedTerms(tool).forEach((weight, term) => {
      const script = scriptOf(term);
      let matches = this.terms[script].get(term);
      if (!matches) this.terms[script].set(term, (matches = { entries: [], weights: [] }));
      matches.entries.push(entry);
      matches.weights.push(weight);
      lengths[script]++;
    });
    return entry;
  }
}
