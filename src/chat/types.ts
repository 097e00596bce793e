import type { CallToolResult, ReadResourceResult } from '@modelcontextprotocol/client';
import type { Observable } from 'rxjs';
import type {
  Answer,
  McpErrorCode,
  SyncToolCallbackProvider,
  SyncToolSource,
  ToolCallbackProvider,
  ToolContext,
  ToolSource,
} from '../index.js';
import type { ChatImage, ChatMessage, ChatModel, TokenUsage } from './model.js';
import type { DurableCall, DurableCalls, SyncDurableCalls } from '../durable/types.js';

/** The options of {@link createChatClient}. */
export interface ChatClientOptions {
  readonly model: ChatModel;
  /** A client of either facade, a view, durable calls, or a `toolCallbackProvider`. Left out, the model gets no tools. */
  readonly tools?:
    | ToolSource
    | SyncToolSource
    | DurableCalls
    | SyncDurableCalls
    | ToolCallbackProvider
    | SyncToolCallbackProvider;
  /**
   * With `false`, the tools' names and schemas stay as they are, for a provider that needs no rewriting.
   * @defaultValue true
   */
  readonly portable?: boolean;
  /**
   * Adds to the system prompt the instructions of each server that has a tool in `tools`.
   * @defaultValue false
   */
  readonly serverInstructions?: boolean;
  /** The system prompt of every chat that does not bring its own. */
  readonly system?: string;
  /**
   * How many rounds of tool calls one prompt may take. After them the model is told to answer.
   * @defaultValue 10
   */
  readonly maxRounds?: number;
  /**
   * `prompt` describes the tools in the system prompt and reads calls from the text. `auto` is
   * `native` until the backend says that it does not support tools, and `prompt` from then on.
   * @defaultValue 'auto'
   */
  readonly toolCalling?: 'auto' | 'native' | 'prompt';
  /**
   * With `false`, for a model that cannot see, images in tool results are only named.
   * @defaultValue true
   */
  readonly toolImages?: boolean;
}

/** What goes with one prompt. */
export interface ChatOptions extends Pick<ChatClientOptions, 'system' | 'maxRounds'> {
  /** The conversation so far, such as the `messages` of the previous answer. */
  readonly messages?: readonly ChatMessage[];
  readonly images?: readonly ChatImage[];
  /** What `readResource` gives, on either facade. The contents go before the prompt. */
  readonly resources?: readonly Answer<ReadResourceResult>[];
  /** The context of every tool call. The model never sees it. */
  readonly context?: ToolContext;
  /**
   * Gets the conversation before each round of tool calls and before the answer, and is awaited. With durable
   * calls, a chat whose process dies goes on from what was last saved, and runs no call twice.
   */
  readonly save?: (messages: readonly ChatMessage[]) => Answer<unknown>;
  /** Aborting stops the model and the tools, and fails the chat with `aborted`. */
  readonly signal?: AbortSignal;
}

/** The last event of a chat. */
export interface ChatAnswer {
  readonly type: 'answer';
  /** The text of the model's last reply. */
  readonly text: string;
  /** The earlier messages and all that this chat added, without the `system` option. */
  readonly messages: readonly ChatMessage[];
  /** Set when the chat has paused, because these durable calls wait for a person. `call('', { messages })` goes on. */
  readonly waiting?: readonly DurableCall[];
  /** Set when the text was cut short, as by the model's limit on length. */
  readonly truncated?: true;
  /** The sum over this chat's requests. Absent if the backend reports none. */
  readonly usage?: TokenUsage;
}

/** What a chat emits, as plain JSON. The events of one tool call share an `id`. More types may be added. */
export type ChatEvent =
  | { readonly type: 'text'; readonly text: string }
  | { readonly type: 'reasoning'; readonly text: string }
  | {
      readonly type: 'tool-call';
      readonly id: string;
      readonly name: string;
      /** As the model wrote them, so not always JSON. */
      readonly arguments: string;
    }
  | {
      readonly type: 'tool-progress';
      readonly id: string;
      readonly name: string;
      readonly progress: number;
      readonly total?: number;
      readonly message?: string;
    }
  | {
      readonly type: 'tool-result';
      readonly id: string;
      readonly name: string;
      /** What the model is told. */
      readonly text: string;
      readonly isError: boolean;
      /** The whole result. Absent when the call failed without one. */
      readonly result?: CallToolResult;
      /** Set when the call failed with a `McpClientError`. */
      readonly code?: McpErrorCode;
    }
  | ChatAnswer;

/** A model with tools. It keeps no conversation and has nothing to close. */
export interface ChatClient {
  /** A cold chat: each subscription asks anew, and unsubscribing stops the model and the tools. */
  stream(prompt: string, options?: ChatOptions): Observable<ChatEvent>;
  /** Awaits the answer of {@link ChatClient.stream}. A chat that fails on its way rejects with a {@link ChatError}. */
  call(prompt: string, options?: ChatOptions): Promise<ChatAnswer>;
}
