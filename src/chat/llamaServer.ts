import { catchError, concatMap, of, pipe, type MonoTypeOperatorFunction } from 'rxjs';
import { reasonOf } from '../forModels/failureText.js';
import type { Chunk } from './openAiChunks.js';
import type { OpenAiClient } from './openAiClient.js';
import { asObject } from './values.js';

/** `llama-server` gives its build number and commit as each chunk's fingerprint. */
const LLAMA_BUILD = /^b\d+-\w+$/;

/** Whether the server says that its chat template has no place for tools. */
async function dropsTools(client: OpenAiClient, model: string): Promise<boolean> {
  const url = `${client.baseURL?.replace(/(\/v1)?\/?$/, '')}/props`;
  const options = { query: { model }, maxRetries: 0, timeout: 5000 };
  try {
    const props = await client.get?.(url, options as never);
    return asObject(asObject(props)?.chat_template_caps)?.supports_tools === false;
  } catch {
    // A proxy may pass on only the completions.
    return false;
  }
}

/**
 * Fails a reply that comes from a `llama-server` whose chat template has no place for tools. Such a
 * server leaves them out of the prompt and reports nothing. It is asked once: at its first chunk,
 * or when its template objects to a conversation, as it may to one that has calls.
 */
export function refuseDroppedTools(
  client: OpenAiClient,
  model: string,
): MonoTypeOperatorFunction<Chunk> {
  let dropped: Promise<boolean> | undefined;
  async function check(): Promise<void> {
    if (!(await (dropped ??= dropsTools(client, model)))) return;
    throw new Error("its chat template does not support tools. Use toolCalling: 'prompt'.");
  }
  return pipe(
    catchError(async (error: unknown): Promise<never> => {
      if (reasonOf(error).includes('Jinja Exception')) await check();
      throw error;
    }),
    concatMap((chunk: Chunk, index) => {
      const isLlama = index === 0 && LLAMA_BUILD.test(chunk.system_fingerprint ?? '');
      return isLlama ? check().then(() => chunk) : of(chunk);
    }),
  );
}
