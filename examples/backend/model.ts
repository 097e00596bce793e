// The chat's model: a real one if MODEL is set, and otherwise a script for the demo server's tools.
import OpenAI from 'openai';
import { of } from 'rxjs';
import { openAiModel, type ChatModel, type ModelEvent, type ModelRequest } from 'rxmcp/chat';

const SCRIPT = [
  [/delete|draft/i, 'delete_drafts'],
  [/book|room/i, 'book_room'],
  [/build|report/i, 'build_report'],
] as const;

function reply({ messages, tools }: ModelRequest): ModelEvent {
  const say = (text: string) => ({ type: 'text', text }) as const;
  const last = messages.at(-1)!;
  if (last.role === 'tool') return say(last.isError ? 'That was not done.' : last.content);
  const wanted = SCRIPT.find(([words]) => words.test(last.content))?.[1];
  if (!wanted) return say('I am a script. Ask me to delete drafts, book a room or build a report.');
  const tool = tools.find(({ name }) => name.endsWith(wanted));
  if (!tool) return say('Add the demo server and sign in to it first.');
  return { type: 'tool-call', name: tool.name, arguments: '{}' };
}

export function createModel(name: string | undefined): ChatModel {
  // The client reads OPENAI_API_KEY and OPENAI_BASE_URL.
  if (name) return openAiModel(new OpenAI(), { model: name });
  return { name: 'scripted', stream: (request) => of(reply(request)) };
}
