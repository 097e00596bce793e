import type { ModelEvent } from './model.js';
import { delta, type Reader } from './readWith.js';
import { tryJson } from './values.js';

interface Fragment {
  readonly index?: number;
  readonly id?: string | null;
  readonly function?: { readonly name?: string | null; readonly arguments?: unknown };
  /** Where Gemini puts the signature of its thoughts. */
  readonly extra_content?: unknown;
}

/** A chunk of a chat completion, as loosely as compatible backends send it. */
export interface Chunk {
  readonly choices?: readonly {
    readonly index?: number;
    readonly finish_reason?: string | null;
    readonly delta?: {
      readonly content?: string | null;
      readonly refusal?: string | null;
      readonly reasoning?: string | null;
      readonly reasoning_content?: string | null;
      readonly tool_calls?: readonly Fragment[] | null;
    };
  }[];
}

interface Draft {
  index?: number;
  id?: string;
  name: string;
  arguments: string;
  extra?: unknown;
}

/**
 * The call that a fragment continues. The index should tell, but some backends give every call the
 * index 0, or none; some repeat the id and name in each fragment; and some give each a new id.
 */
function continued(drafts: readonly Draft[], fragment: Fragment, args: string): Draft | undefined {
  const { index, id } = fragment;
  const name = fragment.function?.name;
  const here = drafts.filter((draft) => index === undefined || draft.index === index);
  const draft = here.findLast((each) => id && each.id === id) ?? here.at(-1);
  if (!draft?.name || !name) return draft;
  const another = name !== draft.name || (id && draft.id && id !== draft.id);
  const restarts = args.trimStart().startsWith('{') && tryJson(draft.arguments) !== undefined;
  return another || restarts ? undefined : draft;
}

function addFragment(drafts: Draft[], fragment: Fragment): void {
  const given = fragment.function?.arguments ?? '';
  const args = typeof given === 'string' ? given : JSON.stringify(given);
  const draft = continued(drafts, fragment, args) ?? {
    index: fragment.index,
    name: '',
    arguments: '',
  };
  if (!drafts.includes(draft)) drafts.push(draft);
  draft.id ||= fragment.id ?? undefined;
  draft.name ||= fragment.function?.name ?? '';
  draft.arguments += args;
  draft.extra ??= fragment.extra_content;
}

function toCall({ id, name, arguments: args, extra }: Draft): ModelEvent {
  const signed = extra ? { providerData: { openai: { extra_content: extra } } } : {};
  return { type: 'tool-call', id, name, arguments: args, ...signed };
}

/** Reads a streamed chat completion. */
export function chunkReader(): Reader<Chunk> {
  const drafts: Draft[] = [];
  // Kept under the backend's own name for it, since DeepSeek refuses a history without it.
  const thoughts: Record<string, string> = {};
  let finishReason: string | undefined;

  return {
    read({ choices }) {
      const choice = choices?.find(({ index }) => !index);
      finishReason = choice?.finish_reason || finishReason;
      const piece = choice?.delta ?? {};
      piece.tool_calls?.forEach((fragment) => addFragment(drafts, fragment));
      for (const field of ['reasoning_content', 'reasoning'] as const) {
        if (typeof piece[field] === 'string')
          thoughts[field] = (thoughts[field] ?? '') + piece[field];
      }
      return [
        ...delta('reasoning', piece.reasoning_content || piece.reasoning),
        ...delta('text', piece.content || piece.refusal),
      ];
    },
    end() {
      if (!finishReason) throw new Error('its reply ended before it was finished.');
      if (finishReason === 'content_filter') throw new Error('a content filter stopped its reply.');
      const kept = Object.keys(thoughts).length > 0 && { providerData: { openai: thoughts } };
      return [
        ...drafts.map(toCall),
        { type: 'finish', truncated: finishReason === 'length', ...kept },
      ];
    },
  };
}
