import { stringifyExact, tryExact, tryJson } from '../data/json.js';
import type { ModelEvent } from './model.js';
import { delta, type Reader } from './readWith.js';
import { asObject } from './values.js';

const TAG = '<tool_call>';
const FENCE = '```';
/** What models put around and between the JSON objects of their calls. */
const FILLER = /^(?:[\s,[\]]|```\w*)*/;

function callOf(value: unknown): ModelEvent | undefined {
  const outer = asObject(value);
  const { name, ...rest } = asObject(outer?.function) ?? outer ?? {};
  if (typeof name !== 'string') return undefined;
  const key = ['arguments', 'parameters', 'args'].find((candidate) => candidate in rest);
  return { type: 'tool-call', name, arguments: stringifyExact(key ? rest[key] : rest) };
}

/** The JSON object that the text starts with. Its strings may hold braces and tags. */
function leadingObject(text: string): string {
  if (!text.startsWith('{')) return '';
  let depth = 0;
  for (const { 0: token, index } of text.matchAll(/"[^"\\]*(?:\\.[^"\\]*)*"?|[{}]/g)) {
    if (token === '{') depth++;
    if (token === '}' && --depth === 0) return text.slice(0, index + 1);
  }
  return '';
}

function leadingCalls(text: string): { calls: ModelEvent[]; rest: string } {
  const calls: ModelEvent[] = [];
  for (let rest = text; ;) {
    rest = rest.replace(FILLER, '');
    const json = leadingObject(rest);
    const call = callOf(tryExact(json));
    if (!call) return { calls, rest };
    calls.push(call);
    rest = rest.slice(json.length);
  }
}

/** Markup that cannot be read is still a call, so that the model is told of its mistake. */
function brokenCall(text: string): ModelEvent {
  const [body = ''] = text.split(/<\/?tool_call>/, 1);
  const name = tryJson(body) === undefined ? /"name"\s*:\s*"([^"]+)"/.exec(body)?.[1] : undefined;
  return { type: 'tool-call', name: name ?? 'unnamed', arguments: body.trim() };
}

/** Reads all that follows the start of a call. Prose there was written without the results, and is dropped. */
function readMarkup(markup: string): ModelEvent[] {
  const bare = leadingCalls(markup);
  const events = bare.calls;
  let rest = bare.rest;
  // JSON without tags is a call only if it is the whole reply: with prose after it, it is an example.
  if (rest !== '' && !/<\/?tool_call>/.test(rest)) return delta('text', markup);
  for (;;) {
    const tag = /<tool_call>|<tool_response/.exec(rest);
    // A model that makes up a response bases its further calls on it.
    if (tag?.[0] !== TAG) return events.length > 0 ? events : [brokenCall(bare.rest)];
    const tagged = leadingCalls(rest.slice(tag.index + TAG.length));
    rest = tagged.rest;
    events.push(...tagged.calls);
    if (tagged.calls.length === 0 || rest.startsWith('{')) events.push(brokenCall(rest));
  }
}

/**
 * Reads calls out of a model's text. Text is passed on as it comes, except for what is, or may yet
 * become, a call's markup.
 */
export function callReader(toolNames: readonly string[]): Reader<ModelEvent> {
  const bareOpenings = toolNames.map((name) => `{"name":"${name}"`);
  let hasProse = false;
  let lastSaid: string | undefined;
  let inCode = false;
  let held = '';
  let inMarkup = false;

  function opensCall(from: string, isAfterProse: boolean): 'yes' | 'maybe' | 'no' {
    if (FENCE.startsWith(from)) return 'maybe';
    if (inCode && from.startsWith(FENCE)) return 'no';
    const openings = isAfterProse ? [TAG] : [TAG, ...bareOpenings];
    const head = from.replace(/^(?:```\w*\s*)?\[?/, '').replace(/\s/g, '');
    if (openings.some((opening) => head.startsWith(opening))) return 'yes';
    return openings.some((opening) => opening.startsWith(head)) ? 'maybe' : 'no';
  }

  function lengthOfProse(): number {
    for (const { index } of held.matchAll(/[<`{[]/g)) {
      // Inline code, and the rest of a fence, open nothing.
      if ((held[index - 1] ?? lastSaid) === '`') continue;
      const isAfterProse = hasProse || /\S/.test(held.slice(0, index));
      const verdict = opensCall(held.slice(index, index + 256), isAfterProse);
      inMarkup = verdict === 'yes';
      if (verdict !== 'no') return index;
      if (held.startsWith(FENCE, index)) inCode = !inCode;
    }
    return held.length;
  }

  return {
    read(event) {
      if (event.type !== 'text') return [event];
      held += event.text;
      if (inMarkup) return [];
      const prose = held.slice(0, lengthOfProse());
      held = held.slice(prose.length);
      hasProse ||= /\S/.test(prose);
      lastSaid = prose.at(-1) ?? lastSaid;
      return delta('text', prose);
    },
    end: () => (inMarkup ? readMarkup(held) : delta('text', held)),
  };
}
