import { reasonOf } from '../forModels/failureText.js';
import { isTruncated } from './finishReason.js';
import type { ModelEvent } from './model.js';
import { delta, type Reader } from './readWith.js';
import { withUsage } from './usage.js';

type Metadata = Record<string, object>;
/** A number in version 2, and split by kind from version 3. */
type Tokens = number | { readonly total?: number };

interface Finish {
  readonly type: 'finish';
  readonly finishReason: string | { readonly unified: string; readonly raw?: string };
  readonly usage?: {
    readonly inputTokens?: Tokens;
    readonly outputTokens?: Tokens;
    readonly totalTokens?: number;
  };
}

/** A part of an AI SDK provider's stream, in versions 2 to 4 of its specification. */
export type StreamPart = { readonly providerMetadata?: Metadata } & (
  | {
      readonly type: `${'text' | 'reasoning'}-${'start' | 'delta' | 'end'}`;
      readonly id: string;
      readonly delta?: string;
    }
  | {
      readonly type: 'tool-call';
      readonly toolCallId: string;
      readonly toolName: string;
      readonly input: string;
      readonly providerExecuted?: boolean;
    }
  | Finish
  | { readonly type: 'error'; readonly error: unknown }
);

interface Thought {
  type: 'reasoning';
  text: string;
  providerOptions?: Metadata;
}

/** What providers sign or number in a reply, and refuse the next request without. */
export interface Kept {
  readonly reasoning?: readonly Thought[];
  readonly textOptions?: Metadata;
}

const totalOf = (tokens: Tokens | undefined) =>
  typeof tokens === 'number' ? tokens : tokens?.total;

/** A provider calls every reason that it does not know `other`, failures included. */
function nameOf(reason: Finish['finishReason'] | undefined): string | undefined {
  if (typeof reason !== 'object') return reason;
  return (reason.unified === 'other' && reason.raw) || reason.unified;
}

/** Reads a provider's stream. */
export function partReader(): Reader<StreamPart> {
  const reasoning: Thought[] = [];
  const open = new Map<string, Thought>();
  let textOptions: Metadata | undefined;
  let finish: Finish | undefined;

  function read(part: StreamPart): ModelEvent[] {
    const { providerMetadata } = part;
    switch (part.type) {
      case 'text-start':
      case 'text-delta':
      case 'text-end':
        textOptions = providerMetadata ?? textOptions;
        return delta('text', part.delta);
      case 'reasoning-start':
      case 'reasoning-delta':
      case 'reasoning-end': {
        const thought = open.get(part.id) ?? { type: 'reasoning', text: '' };
        if (!open.has(part.id)) reasoning.push(thought);
        if (part.type === 'reasoning-end') open.delete(part.id);
        else open.set(part.id, thought);
        thought.text += part.delta ?? '';
        if (providerMetadata) thought.providerOptions = providerMetadata;
        return delta('reasoning', part.delta);
      }
      case 'tool-call': {
        if (part.providerExecuted) return [];
        const { toolCallId: id, toolName: name, input } = part;
        const signed = providerMetadata && { providerData: { aiSdk: providerMetadata } };
        return [{ type: 'tool-call', id, name, arguments: input, ...signed }];
      }
      case 'finish':
        finish = part;
        return [];
      case 'error':
        throw new Error(reasonOf(part.error), { cause: part.error });
      default:
        return [];
    }
  }

  function end(): ModelEvent[] {
    const truncated = isTruncated(nameOf(finish?.finishReason));
    const { inputTokens, outputTokens, totalTokens } = finish?.usage ?? {};
    const usage = withUsage(totalOf(inputTokens), totalOf(outputTokens), totalTokens);
    const aiSdk: Kept = {
      ...(reasoning.length > 0 && { reasoning }),
      ...(textOptions && { textOptions }),
    };
    const kept = Object.keys(aiSdk).length > 0 && { providerData: { aiSdk } };
    return [{ type: 'finish', truncated, ...usage, ...kept }];
  }

  return { read, end };
}
