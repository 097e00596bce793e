import { findByName } from '../data/byName.js';
import { memoize } from '../data/memoize.js';
import { serverBehind } from '../model/serverBehind.js';
import type { ConnectionInfo } from '../model/tool.js';
import { Postings, scriptOf, type Script } from './postings.js';
import { termsOf } from './terms.js';
import type { SearchableTool } from './weightedTerms.js';

/** BM25's usual constants: how soon a repeated word stops adding, and how much length counts against a text. */
const K = 1.2;
const B = 0.75;
/** How much of its server's mean score a tool gets, since its neighbours tell what it is about. */
const SERVER_SHARE = 0.5;

/** The tools of a list that are in one table. */
interface Part {
  readonly postings: Postings;
  /** Their places in the list, by the ids of their entries. The table's other entries have none. */
  readonly positions: (number | undefined)[];
  count: number;
}

/** A client's table is kept as long as the client, for all searches that have any of its tools. */
const shelfOf = memoize<object, { postings?: Postings }>(() => ({}));

function postingsOf(owner: object): Postings {
  const shelf = shelfOf(owner);
  if (!shelf.postings || shelf.postings.isOutgrown) shelf.postings = new Postings();
  return shelf.postings;
}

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
 * Ranks tools by BM25F. It follows a changing list, and reads only the tools that no search has read before.
 * Every figure of the ranking comes from the list alone, so a tool outside it changes no result.
 */
export class ToolIndex<T extends SearchableTool> {
  #tools: readonly T[] = [];
  #parts: readonly Part[] = [];
  /** The positions of each server's tools. */
  #servers: readonly number[][] = [];
  #meanLengths: Record<Script, number> = { spaced: 0, unspaced: 0 };

  /** The tools that match, best first. Their names must be unique, and the list immutable. */
  search(query: string, tools: readonly T[], limit = Infinity): T[] {
    if (tools !== this.#tools) this.#update(tools);
    const scores = new Float64Array(tools.length);
    const terms = new Set(termsOf(query));
    const found = [...terms].filter((term) => this.#score(term, scores));
    // If no tool has any of the words, they may be unfinished.
    if (found.length === 0)
      for (const term of new Set([...terms].flatMap((each) => this.#completions(each))))
        this.#score(term, scores);
    this.#shareWithinServers(scores);
    const named = findByName(tools, query.trim());
    if (named) scores[tools.lastIndexOf(named)] = Number.MAX_VALUE;
    return highest(scores, limit).map((position) => tools[position]!);
  }

  /** The terms that begin with this one, and the stems that it may run past, as `summariz` does `summar`. */
  #completions(term: string): string[] {
    const startingSo = ({ postings }: Part) => [...postings.terms.spaced.atPrefix(term).keys()];
    const longer = term.length > 1 ? this.#parts.flatMap(startingSo).sort() : [];
    const shorter = [1, 2, 3].map((cut) => term.slice(0, -cut));
    const isStem = (stem: string) => stem.length > 4 && scriptOf(stem) === 'spaced';
    return /\d/.test(term) ? longer : [...longer, ...shorter.filter(isStem)];
  }

  /** Adds a term's scores, and tells whether any tool has it. */
  #score(term: string, scores: Float64Array): boolean {
    const script = scriptOf(term);
    const matching = this.#parts.flatMap(({ postings, positions }) => {
      const matches = postings.terms[script].get(term);
      return matches ? { ...matches, positions } : [];
    });
    let count = 0;
    for (const { entries, positions } of matching)
      for (const { id } of entries) if (positions[id] !== undefined) count++;
    const rarity = Math.log(1 + (scores.length - count + 0.5) / (count + 0.5));
    const meanLength = this.#meanLengths[script];
    for (const { entries, weights, positions } of matching) {
      entries.forEach(({ id, lengths }, index) => {
        const [position, weight] = [positions[id], weights[index]!];
        if (position === undefined) return;
        const damping = K * (1 - B + (B * lengths[script]) / meanLength);
        scores[position]! += (rarity * weight) / (weight + damping);
      });
    }
    return count > 0;
  }

  #shareWithinServers(scores: Float64Array): void {
    for (const positions of this.#servers) {
      const sum = positions.reduce((total, position) => total + scores[position]!, 0);
      const share = SERVER_SHARE * (sum / positions.length);
      for (const position of positions) if (scores[position]) scores[position] += share;
    }
  }

  #update(tools: readonly T[]): void {
    const parts = new Map<object, Part>();
    const servers = new Map<string, number[]>();
    const placeOf = memoize((connection: T['connection']) => {
      const owner = serverBehind(connection as ConnectionInfo)?.client ?? this;
      if (!parts.has(owner)) {
        const postings = postingsOf(owner);
        parts.set(owner, { postings, positions: new Array<undefined>(postings.size), count: 0 });
      }
      if (!servers.has(connection.name)) servers.set(connection.name, []);
      return { part: parts.get(owner)!, neighbours: servers.get(connection.name)! };
    });
    const spaced = { sum: 0, count: 0 };
    const unspaced = { sum: 0, count: 0 };
    const add = (total: typeof spaced, length: number) => {
      total.sum += length;
      if (length > 0) total.count++;
    };
    tools.forEach((tool, position) => {
      const { part, neighbours } = placeOf(tool.connection);
      const { id, lengths } = part.postings.entryOf(tool);
      part.positions[id] = position;
      part.count++;
      neighbours.push(position);
      add(spaced, lengths.spaced);
      add(unspaced, lengths.unspaced);
    });
    for (const { postings, count } of parts.values()) postings.noteList(count);
    this.#tools = tools;
    this.#parts = [...parts.values()];
    this.#servers = [...servers.values()];
    this.#meanLengths = {
      spaced: spaced.sum / spaced.count,
      unspaced: unspaced.sum / unspaced.count,
    };
  }
}
