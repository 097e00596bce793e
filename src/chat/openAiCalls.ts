import { tryJson } from '../data/json.js';
import type { ModelEvent } from './model.js';
import { stringifyTyped } from '../data/json.js';

/** A piece of a streamed call. */
export interface Fragment {
  readonly index?: number;
  readonly id?: string | null;
  readonly function?: { readonly name?: string | null; readonly arguments?: unknown };
  /** Where Gemini puts the signature of its thoughts. */
  readonly extra_content?: unknown;
}

/** A call whose fragments are still coming. */
export interface Draft {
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

/** Adds a fragment to the call that it continues, or starts a call with it. */
export function addFragment(drafts: Draft[], fragment: Fragment): void {
  const given = fragment.function?.arguments ?? '';
  const args = typeof given === 'string' ? given : stringifyTyped(given);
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

/** A finished call as an event. */
export function toCall({ id, name, arguments: args, extra }: Draft): ModelEvent {
  const signed = extra ? { providerData: { openai: { extra_content: extra } } } : {};
  return { type: 'tool-call', id, name, arguments: args, ...signed };
}
