import { identity } from 'rxjs';
import { McpClientError } from '../index.js';
import { dataUrl } from '../forModels/images.js';
import { abortable } from './abortable.js';
import { refuseDroppedTools } from './llamaServer.js';
import type { ChatMessage, ChatModel, ModelRequest } from './model.js';
import { chunkReader, type Chunk } from './openAiChunks.js';
import { readWith } from './readWith.js';
import { asObject } from './values.js';
import type { OpenAiClient } from './openAiClient.js';

/** The model's name, and any other fields of the request body, such as `temperature`. */
export interface OpenAiSettings {
  readonly model: string;
  readonly [field: string]: unknown;
}

function toWire(message: ChatMessage): object {
  const { role, content } = message;
  if (role === 'tool') return { role, content, tool_call_id: message.callId };
  if (role === 'assistant') {
    const calls = message.toolCalls?.map(({ id, name, arguments: args, providerData }) => ({
      ...asObject(providerData?.openai),
      id,
      type: 'function',
      function: { name, arguments: args },
    }));
    return { ...asObject(message.providerData?.openai), role, content, tool_calls: calls };
  }
  if (role === 'system' || !message.images?.length) return { role, content };
  const images = message.images.map((image) => ({
    type: 'image_url',
    image_url: { url: dataUrl(image) },
  }));
  return { role, content: content ? [{ type: 'text', text: content }, ...images] : images };
}

/** OpenAI itself, and each of Azure's names for it, in the public, US government and Chinese clouds. */
const OPENAI_HOSTS =
  /^https:\/\/(?:[\w-]+\.)*(?:openai\.com|(?:openai|cognitiveservices|services\.ai)\.azure\.(?:com|us|cn)|api\.cognitive\.microsoft\.(?:com|us))(?::\d+)?(?:\/|$)/;

/** OpenAI's newer models take only the new name for this limit, and Ollama only the old one. */
function tokenLimit(client: OpenAiClient, settings: OpenAiSettings, wanted: number): object {
  const atOpenAi = OPENAI_HOSTS.test(client.baseURL ?? '');
  const renamed = 'max_completion_tokens' in settings || (atOpenAi && !('max_tokens' in settings));
  const field = renamed ? 'max_completion_tokens' : 'max_tokens';
  return { [field]: Math.min(wanted, Number(settings[field] ?? Infinity)) };
}

function toBody(client: OpenAiClient, settings: OpenAiSettings, request: ModelRequest): object {
  const { tool_choice, parallel_tool_calls, ...general } = settings;
  const tools = request.tools.map(({ inputSchema, ...tool }) => ({
    type: 'function',
    function: { ...tool, parameters: inputSchema },
  }));
  return {
    temperature: request.temperature,
    stop: request.stopSequences?.length ? request.stopSequences : undefined,
    // Other backends are asked only by the settings, since some refuse a request that has this field.
    ...(request.includeUsage &&
      client.baseURL?.startsWith('https://api.openai.com/') && {
        stream_options: { include_usage: true },
      }),
    ...general,
    ...(request.maxTokens !== undefined && tokenLimit(client, settings, request.maxTokens)),
    // OpenAI refuses an empty list of tools, and settings about tools without the list.
    ...(tools.length > 0 && {
      tools,
      tool_choice: request.toolChoice ?? tool_choice,
      parallel_tool_calls,
    }),
    messages: request.messages.map(toWire),
    stream: true,
  };
}

/**
 * A model behind the Chat Completions API: OpenAI, Ollama, vLLM, Qwen, DeepSeek and their like.
 *
 * @param client - A client of the `openai` package. It keeps its own retries and timeout.
 * @example
 * ```ts
 * const ollama = new OpenAI({ baseURL: 'http://localhost:11434/v1', apiKey: 'ollama' });
 * openAiModel(ollama, { model: 'qwen3:0.6b', temperature: 0.2 });
 * ```
 */
export function openAiModel(client: OpenAiClient, settings: OpenAiSettings): ChatModel {
  if (typeof client?.chat?.completions?.create !== 'function' || !settings?.model) {
    const message = 'openAiModel takes a client of the "openai" package, and { model }.';
    throw new McpClientError('config', message);
  }
  const checkTools = refuseDroppedTools(client, settings.model);
  return {
    name: settings.model,
    stream: (request) =>
      abortable((signal) => {
        const body = toBody(client, settings, request) as never;
        return client.chat.completions.create(body, { signal }) as Promise<AsyncIterable<Chunk>>;
      }).pipe(request.tools.length > 0 ? checkTools : identity, readWith(chunkReader)),
  };
}
