import { parseArguments } from '../model/parseArguments.js';
import { safeName } from '../catalog/names/safeName.js';
import type { ChatMessage, ChatToolCall, ModelRequest } from './model.js';
import { joinNeighbours, NO_MESSAGE } from './turns.js';
import { paragraphs } from './values.js';
import { stringifyExact } from '../data/json.js';

type History = readonly ChatMessage[];

/** Backends refuse a whole request over an empty reply or a malformed call, even one of their own making. */
function wellFormed(history: History, tools: ModelRequest['tools']): ChatMessage[] {
  const nameFor = (name: string) =>
    /^[\w-]{1,64}$/.test(name) || tools.some((tool) => tool.name === name)
      ? name
      : safeName(name, new Set(), 'unnamed');
  const mend = (call: ChatToolCall): ChatToolCall => ({
    ...call,
    name: nameFor(call.name),
    arguments: stringifyExact(parseArguments(call.arguments) ?? {}),
  });
  return history.flatMap((message): ChatMessage[] => {
    if (message.role === 'tool') return [{ ...message, name: nameFor(message.name) }];
    if (message.role !== 'assistant') return [message];
    const { toolCalls, ...said } = message;
    if (toolCalls?.length) return [{ ...said, toolCalls: toolCalls.map(mend) }];
    return said.content.trim() ? [said] : [];
  });
}

/** A tool message is text only, so a round's images follow its last result, in a user message. */
function moveToolImages(history: History): ChatMessage[] {
  const shown: ChatMessage[] = [];
  return history.flatMap((message, index): ChatMessage[] => {
    if (message.role !== 'tool') return [message];
    const { images, ...text } = message;
    const content = `The images that "${text.name}" returned to the call ${text.callId}:`;
    if (images?.length) shown.push({ role: 'user', content, images });
    const next = history[index + 1]?.role;
    if (next === 'tool') return [text];
    // A new prompt comes here when the model said nothing of these results, or failed.
    const reply: ChatMessage[] =
      next === 'user' ? [{ role: 'assistant', content: NO_MESSAGE }] : [];
    return [text, ...shown.splice(0), ...reply];
  });
}

/** A conversation in the form that {@link ModelRequest.messages} promises. */
export function modelMessages(
  system: string | undefined,
  history: History,
  tools: ModelRequest['tools'] = [],
): ChatMessage[] {
  const prompts = history.filter(({ role }) => role === 'system').map(({ content }) => content);
  const content = paragraphs(system, ...prompts);
  const turns = history.filter(({ role }) => role !== 'system');
  const messages = joinNeighbours(moveToolImages(wellFormed(turns, tools)));
  return content ? [{ role: 'system', content }, ...messages] : messages;
}
