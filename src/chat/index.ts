/**
 * A chat loop that puts tools in a model's hands.
 *
 * @module rxmcp/chat
 */
export { aiSdkModel, type AiSdkLanguageModel } from './aiSdkModel.js';
export { ChatError } from './chatError.js';
export { createChatClient } from './createChatClient.js';
export type {
  ChatImage,
  ChatMessage,
  ChatModel,
  ChatToolCall,
  ModelEvent,
  ModelRequest,
  ProviderData,
  TokenUsage,
} from './model.js';
export { openAiModel, type OpenAiSettings } from './openAiModel.js';
export { sampleWith } from './sampleWith.js';
export type { ChatAnswer, ChatClient, ChatClientOptions, ChatEvent, ChatOptions } from './types.js';
export type { OpenAiClient } from './openAiClient.js';
