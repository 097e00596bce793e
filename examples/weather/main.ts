import OpenAI from 'openai';
import { lastValueFrom, tap } from 'rxjs';
import { createClient } from 'rxmcp';
import { createChatClient, openAiModel, type ChatEvent } from 'rxmcp/chat';
import { loadConfig } from 'rxmcp/config';
import { startWeatherServer } from './server.js';

const OLLAMA_URL = process.env.OLLAMA_URL ?? 'http://127.0.0.1:11434';
const MODEL = process.env.OLLAMA_MODEL ?? 'qwen3:0.6b';
const QUESTIONS = ['青岛天气如何？', '将 user 转为大写'];

/** Control characters from a model or a tool must not reach the terminal. */
const print = (text: string) => process.stdout.write(text.replace(/[^\P{Cc}\n\t]/gu, ''));

function show(event: ChatEvent) {
  if (event.type === 'tool-call') print(`  → ${event.name} ${event.arguments}\n`);
  if (event.type === 'tool-result') print(`  ← ${event.text.replaceAll('\n', '\n    ')}\n`);
  if (event.type === 'text') print(event.text);
  if (event.type === 'answer') print('\n\n');
}

function explain(error: unknown): string {
  if (!(error instanceof Error)) return String(error);
  const pull = `ollama pull ${MODEL}`;
  if (error.cause instanceof OpenAI.APIConnectionError) {
    return `Ollama does not answer at ${OLLAMA_URL}.\nGet it from https://ollama.com/download, start it, and run: ${pull}`;
  }
  if (error.cause instanceof OpenAI.NotFoundError) return `${error.message}\nRun: ${pull}`;
  return error.message;
}

const server = await startWeatherServer();
const env = { ...process.env, WEATHER_SERVER_URL: server.url };
const mcp = createClient(await loadConfig(new URL('application.yml', import.meta.url), { env }));

// The openai client insists on a key, which Ollama ignores.
const ollama = new OpenAI({ baseURL: `${OLLAMA_URL}/v1`, apiKey: 'ollama', maxRetries: 0 });
const chat = createChatClient({
  model: openAiModel(ollama, { model: MODEL, temperature: 0.6 }),
  tools: mcp,
  system: 'Use the tools to answer. Answer in the language of the question.',
});

try {
  await mcp.ready();
  for (const question of QUESTIONS) {
    print(`> ${question}\n`);
    await lastValueFrom(chat.stream(question).pipe(tap(show)));
  }
} catch (error) {
  console.error(explain(error));
  process.exitCode = 1;
} finally {
  await mcp.close();
  server.close();
}
