import { McpClientError } from '../index.js';
import { abortable } from './abortable.js';
import { partReader, type Kept, type StreamPart } from './aiSdkParts.js';
import type { ChatMessage, ChatModel, ModelRequest } from './model.js';
import { readWith } from './readWith.js';
import { bigIntsAsText, parseExact } from '../data/json.js';

/** The part of an AI SDK language model that {@link aiSdkModel} uses. */
export interface AiSdkLanguageModel {
  readonly specificationVersion: 'v2' | 'v3' | 'v4';
  readonly modelId: string;
  /** Starts one request. */
  doStream(options: never): PromiseLike<{ readonly stream: unknown }>;
}

type Version = AiSdkLanguageModel['specificationVersion'];
type Settings = Readonly<Record<string, unknown>>;

function partsOf(message: ChatMessage, version: Version): object[] {
  const text = message.content ? [{ type: 'text', text: message.content }] : [];
  switch (message.role) {
    case 'tool': {
      const output = { type: message.isError ? 'error-text' : 'text', value: message.content };
      return [{ type: 'tool-result', toolCallId: message.callId, toolName: message.name, output }];
    }
    case 'assistant': {
      const { reasoning = [], textOptions } = (message.providerData?.aiSdk ?? {}) as Kept;
      const calls = (message.toolCalls ?? []).map((call) => ({
        type: 'tool-call',
        toolCallId: call.id,
        toolName: call.name,
        input: bigIntsAsText(parseExact(call.arguments)),
        providerOptions: call.providerData?.aiSdk,
      }));
      const said = text.map((part) => ({ ...part, providerOptions: textOptions }));
      return [...reasoning, ...said, ...calls];
    }
    default: {
      const images = (('images' in message && message.images) || []).map(({ data, mimeType }) => ({
        type: 'file',
        mediaType: mimeType,
        data: version === 'v4' ? { type: 'data', data } : data,
      }));
      return [...text, ...images];
    }
  }
}

function toPrompt(messages: readonly ChatMessage[], version: Version): object[] {
  const prompt: { role: string; content: string | object[] }[] = [];
  for (const message of messages) {
    const { role } = message;
    const content = role === 'system' ? message.content : partsOf(message, version);
    const last = prompt.at(-1);
    // Gemini wants the results of one round in one message.
    if (role === 'tool' && last?.role === 'tool')
      last.content = [last.content, content].flat() as object[];
    else prompt.push({ role, content });
  }
  return prompt;
}

function toOptions(request: ModelRequest, settings: Settings, version: Version): object {
  const { messages, tools, toolChoice, maxTokens, temperature, stopSequences } = request;
  return {
    temperature,
    stopSequences,
    ...settings,
    ...(maxTokens !== undefined && {
      maxOutputTokens: Math.min(maxTokens, Number(settings.maxOutputTokens ?? Infinity)),
    }),
    ...(tools.length > 0 && { tools: tools.map((tool) => ({ type: 'function', ...tool })) }),
    ...(tools.length > 0 && toolChoice && { toolChoice: { type: toolChoice } }),
    prompt: toPrompt(messages, version),
  };
}

/**
 * A model of any AI SDK provider, such as Anthropic's or Google's.
 *
 * @remarks
 * The provider is called directly, so the `ai` package is not needed, and a failed request is not repeated.
 *
 * @param settings - Call options such as `temperature`, `maxOutputTokens` and `providerOptions`.
 * @example
 * ```ts
 * aiSdkModel(anthropic('claude-sonnet-4-5'), { maxOutputTokens: 2000 });
 * ```
 */
export function aiSdkModel(
  model: AiSdkLanguageModel,
  settings: Readonly<Record<string, unknown>> = {},
): ChatModel {
  const version = model?.specificationVersion;
  if (!['v2', 'v3', 'v4'].includes(version) || typeof model.doStream !== 'function') {
    throw new McpClientError(
      'config',
      'aiSdkModel takes a language model of an AI SDK provider (specification v2, v3 or v4), not a model id.',
    );
  }
  return {
    name: model.modelId,
    stream: (request) =>
      abortable(async (abortSignal) => {
        const options = { ...toOptions(request, settings, version), abortSignal };
        const { stream } = await model.doStream(options as never);
        return stream as ReadableStream<StreamPart>;
      }).pipe(readWith(partReader)),
  };
}
