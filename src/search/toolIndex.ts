import SearchableMap from 'minisearch/SearchableMap';
import { sameData } from '../data/values.js';
import { isUnspaced, termsOf } from './terms.js';
import { weightedTerms, type SearchableTool } from './weightedTerms.js';

/** BM25's usual constants: how soon a repeated word stops adding, and how much length counts against a text. */
const K = 1.2;
const B = 0.75;
/** How much of its server's mean score a tool gets, since its neighbours tell what it is about. */
const SERVER_SHARE = 0.5;

type Script = 'spaced' | 'unspaced';
const scriptOf = (term: string): Script => (isUnspaced(term) ? 'unspaced' : 'spaced');

interface Entry<T> {
  tool: T;
  /** Its place in the present list. */
  position: number;
  readonly terms: readonly string[];
  /** Distinct terms, by script: a long description in Chinese must not bury an English name. */
  readonly lengths: Readonly<Record<Script, number>>;
}

/** The tools that have a term, and how much it counts in each. */
type Matches<T> = Map<Entry<T>, number>;

const sameText = (a: SearchableTool, b: SearchableTool) =>
  a.connection.name === b.connection.name && sameData(a.definition, b.definition);

const mean = (values: readonly number[]) => values.reduce((a, b) => a + b, 0) / values.length;

/** The positions of the highest scores above zero, without sorting them all. Of equals, the earlier wins. */
function highest(scores: Float64Array, limit: number): number[] {
  const top = (positions: number[]) =>
    positions.sort((a, b) => scores[b]! - scores[a]!).slice(0, limit);
  let best: number[] = [];
  let toBeat = 0;
  scores.forEach((score, position) => {
    if (score <= toBeat || best.push(position) < 2 * limit) return;
    best = top(best);
    toBeat = scores[best.at(-1)!]!;
  });
  return top(best);
}

/**
 * Ranks tools by BM25F. It follows a changing list, and reads only the tools that changed.
 *
 * @remarks
 * The terms are kept in MiniSearch's tree, but not scored by its `search()`. That makes several
 * objects for each match, which is too slow for a word that thousands of tools have.
 */
export class ToolIndex<T extends SearchableTool> {
  readonly #postings = {
    spaced: new SearchableMap<Matches<T>>(),
    // The tree tries each first character in turn, and these scripts have thousands.
    unspaced: new Map<string, Matches<T>>(),
  };
  #tools: readonly T[] = [];
  #entries = new Map<string, Entry<T>>();
  /** The positions of each server's tools. */
  #servers = new Map<string, number[]>();
  #meanLengths: Record<Script, number> = { spaced: 0, unspaced: 0 };

  /** The tools that match, best first. Their names must be unique, and the list immutable. */
  search(query: string, tools: readonly T[], limit = Infinity): T[] {
    if (tools !== this.#tools) this.#update(tools);
    const scores = new Float64Array(tools.length);
    for (const term of this.#lookUp(termsOf(query))) this.#score(term, scores);
    this.#shareWithinServers(scores);
    const named = this.#entries.get(query.trim());
    if (named) scores[named.position] = Number.MAX_VALUE;
    return highest(scores, limit).map((position) => tools[position]!);
  }

  /** The terms that some tool has. If there are none, the words may be unfinished. */
  #lookUp(terms: readonly string[]): Set<string> {
    const found = terms.filter((term) => this.#postings[scriptOf(term)].has(term));
    return new Set(found.length > 0 ? found : terms.flatMap((term) => this.#completions(term)));
  }

  /** The terms that begin with this one, and a stem that it runs past, as `summariz` does `summar`. */
  #completions(term: string): string[] {
    const { spaced } = this.#postings;
    const longer = term.length > 1 ? spaced.atPrefix(term).keys() : [];
    const shorter = [1, 2, 3].map((cut) => term.slice(0, -cut));
    return [
      ...longer,
      ...shorter.filter((stem) => stem.length > 4 && !/\d/.test(term) && spaced.has(stem)),
    ];
  }

  #score(term: string, scores: Float64Array): void {
    const script = scriptOf(term);
    const matches = this.#postings[script].get(term)!;
    const rarity = Math.log(1 + (scores.length - matches.size + 0.5) / (matches.size + 0.5));
    const meanLength = this.#meanLengths[script];
    matches.forEach((weight, { position, lengths }) => {
      const damping = K * (1 - B + (B * lengths[script]) / meanLength);
      scores[position]! += (rarity * weight) / (weight + damping);
    });
  }

  #shareWithinServers(scores: Float64Array): void {
    for (const positions of this.#servers.values()) {
      const share = SERVER_SHARE * mean(positions.map((position) => scores[position]!));
      for (const position of positions) if (scores[position]) scores[position] += share;
    }
  }

  #update(tools: readonly T[]): void {
    const outdated = this.#entries;
    this.#tools = tools;
    this.#entries = new Map();
    this.#servers = new Map();
    tools.forEach((tool, position) => {
      const known = outdated.get(tool.name);
      const entry = known && sameText(known.tool, tool) ? known : this.#add(tool);
      if (entry === known) outdated.delete(tool.name);
      this.#entries.set(tool.name, Object.assign(entry, { tool, position }));
      const positions = this.#servers.get(tool.connection.name) ?? [];
      this.#servers.set(tool.connection.name, positions);
      positions.push(position);
    });
    outdated.forEach((entry) => this.#remove(entry));
    const meanLength = (script: Script) =>
      mean([...this.#entries.values()].map(({ lengths }) => lengths[script]).filter(Boolean));
    this.#meanLengths = { spaced: meanLength('spaced'), unspaced: meanLength('unspaced') };
  }

  #add(tool: T): Entry<T> {
    const weights = weightedTerms(tool);
    const lengths = { spaced: 0, unspaced: 0 };
    const entry = { tool, position: 0, terms: [...weights.keys()], lengths };
    weights.forEach((weight, term) => {
      const script = scriptOf(term);
      const matches = this.#postings[script].get(term);
      if (matches) matches.set(entry, weight);
      else this.#postings[script].set(term, new Map([[entry, weight]]));
      lengths[script]++;
    });
    return entry;
  }

  #remove(entry: Entry<T>): void {
    for (const term of entry.terms) {
      const postings = this.#postings[scriptOf(term)];
      const matches = postings.get(term)!;
      matches.delete(entry);
      if (matches.size === 0) postings.delete(term);
    }
  }
}
