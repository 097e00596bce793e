import type { Observable } from 'rxjs';

/** An image. MCP's image content fits as it is. */
export interface ChatImage {
  /** Base64, without a `data:` prefix. */
  readonly data: string;
  readonly mimeType: string;
}

/** Plain JSON that a model wants back in later requests, such as signed reasoning. Keyed by adapter. */
export type ProviderData = Readonly<Record<string, unknown>>;

/** A model's request to run a tool. */
export interface ChatToolCall {
  /** Unique in its conversation. */
  readonly id: string;
  readonly name: string;
  /** JSON text. */
  readonly arguments: string;
  readonly providerData?: ProviderData;
  /** The id of the durable call that it is run as. A model's own ids may repeat from one conversation to the next. */
  readonly durableId?: string;
}

/** One turn of a conversation, as plain JSON that can be stored. */
export type ChatMessage =
  | { readonly role: 'system'; readonly content: string }
  | { readonly role: 'user'; readonly content: string; readonly images?: readonly ChatImage[] }
  | {
      readonly role: 'assistant';
      readonly content: string;
      readonly toolCalls?: readonly ChatToolCall[];
      readonly providerData?: ProviderData;
    }
  | {
      readonly role: 'tool';
      /** The `id` of the call that this answers. */
      readonly callId: string;
      readonly name: string;
      readonly content: string;
      readonly images?: readonly ChatImage[];
      readonly isError?: boolean;
    };

/** Tokens that were used. A count that the backend does not report is left out. */
export interface TokenUsage {
  /** With those that came from a prompt cache. */
  readonly inputTokens?: number;
  readonly outputTokens?: number;
  readonly totalTokens?: number;
}

/** What a model is asked. */
export interface ModelRequest {
  /**
   * A system message can only be the first. The arguments of every call are a JSON object. Only
   * user messages have images, and none follows another.
   */
  readonly messages: readonly ChatMessage[];
  readonly tools: readonly {
    readonly name: string;
    readonly description?: string;
    readonly inputSchema: object;
  }[];
  /** With `none`, the model is to answer without calling the tools. */
  readonly toolChoice?: 'none';
  readonly maxTokens?: number;
  readonly temperature?: number;
  readonly stopSequences?: readonly string[];
  /** Set when the caller reads the `usage` of the reply, which some backends send only if asked. */
  readonly includeUsage?: boolean;
}

/** A piece of a model's reply. Text comes in deltas; a call comes whole; `finish` may be left out. */
export type ModelEvent =
  | { readonly type: 'text' | 'reasoning'; readonly text: string }
  | ({ readonly type: 'tool-call'; readonly id?: string } & Omit<ChatToolCall, 'id'>)
  | {
      readonly type: 'finish';
      /** Whether the reply was cut short, as by a limit on its length. */
      readonly truncated?: boolean;
      readonly usage?: TokenUsage;
      readonly providerData?: ProviderData;
    };

/** A language model. {@link openAiModel} and {@link aiSdkModel} make one, and so can you. */
export interface ChatModel {
  /** Named in errors and in answers to sampling requests. */
  readonly name: string;
  /** Cold: each subscription is one request, and unsubscribing stops it. */
  stream(request: ModelRequest): Observable<ModelEvent>;
}
