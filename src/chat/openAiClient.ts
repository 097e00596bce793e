/** The part of the `openai` package's client that {@link openAiModel} uses. */
export interface OpenAiClient {
  readonly baseURL?: string;
  readonly chat: {
    readonly completions: {
      /** Starts one request. */
      create(body: never, options: { signal: AbortSignal }): PromiseLike<unknown>;
    };
  };
  /** Asks for a URL. Only a `llama-server` is asked, for what its chat template can do. */
  get?(url: string, options: never): PromiseLike<unknown>;
}
