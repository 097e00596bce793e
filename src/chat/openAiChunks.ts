import { reasonOf } from '../forModels/failureText.js';
import { isTruncated } from './finishReason.js';
import type { ModelEvent } from './model.js';
import { addFragment, toCall, type Draft, type Fragment } from './openAiCalls.js';
import { addReasoning, reasoningText, type Reasoning } from './openAiReasoning.js';
import { delta, type Reader } from './readWith.js';
import { withUsage } from './usage.js';

/** Text, or the list of parts that Mistral sends. */
type Content = string | null | undefined | readonly Part[];

interface Part {
  readonly text?: string;
  readonly thinking?: Content;
}

/** A chunk of a chat completion, as loosely as compatible backends send it. */
export interface Chunk {
  readonly choices?:
    | readonly {
        readonly index?: number;
        readonly finish_reason?: string | null;
        readonly error?: unknown;
        readonly delta?: Reasoning & {
          readonly content?: Content;
          readonly refusal?: string | null;
          readonly tool_calls?: readonly Fragment[] | null;
        };
      }[]
    | null;
  readonly system_fingerprint?: string | null;
  readonly usage?: Partial<Record<`${'prompt' | 'completion' | 'total'}_tokens`, number>> | null;
  /** What `llama-server` counts, also when it was not asked for `usage`. */
  readonly timings?: Partial<Record<`${'cache' | 'prompt' | 'predicted'}_n`, number>>;
}

function contentDeltas(type: 'text' | 'reasoning', content: Content): ModelEvent[] {
  if (typeof content === 'string' || !content) return delta(type, content);
  return content.flatMap(({ text, thinking }) => [
    ...contentDeltas('reasoning', thinking),
    ...delta(type, text),
  ]);
}

function usageIn({ usage, timings }: Chunk) {
  if (usage) return withUsage(usage.prompt_tokens, usage.completion_tokens, usage.total_tokens);
  const { cache_n = 0, prompt_n = NaN, predicted_n } = timings ?? {};
  return withUsage(cache_n + prompt_n, predicted_n);
}

/** Reads a streamed chat completion. */
export function chunkReader(): Reader<Chunk> {
  const drafts: Draft[] = [];
  let reasoning: Reasoning = {};
  let counted = {};
  let finishReason: string | undefined;

  return {
    read(chunk) {
      const choice = chunk.choices?.find(({ index }) => !index);
      if (choice?.error) throw new Error(reasonOf(choice.error), { cause: choice.error });
      const piece = choice?.delta ?? {};
      finishReason = choice?.finish_reason || finishReason;
      // A backend that counts in every chunk gives running totals.
      counted = { ...counted, ...usageIn(chunk) };
      reasoning = addReasoning(reasoning, piece);
      piece.tool_calls?.forEach((fragment) => addFragment(drafts, fragment));
      return [
        ...delta('reasoning', reasoningText(piece)),
        ...contentDeltas('text', piece.content || piece.refusal),
      ];
    },
    end() {
      const truncated = isTruncated(finishReason);
      const kept = Object.keys(reasoning).length > 0 && { providerData: { openai: reasoning } };
      return [...drafts.map(toCall), { type: 'finish', truncated, ...counted, ...kept }];
    },
  };
}
