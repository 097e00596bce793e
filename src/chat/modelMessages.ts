import type { ChatMessage, ChatToolCall } from './model.js';
import { parseArguments } from './toolCalls.js';
import { paragraphs } from './values.js';

/** Backends refuse a whole request over a malformed call in its history, even one of their own making. */
function wellFormed(call: ChatToolCall): ChatToolCall {
  const args = JSON.stringify(parseArguments(call.arguments) ?? {});
  return { ...call, name: safeName(call.name), arguments: args };
}

const safeName = (name: string) => name.replace(/[^\w-]/g, '_').slice(0, 64) || 'unnamed';

/** A conversation in the form that {@link ModelRequest.messages} promises. */
export function modelMessages(
  system: string | undefined,
  history: readonly ChatMessage[],
): ChatMessage[] {
  const prompts = history.filter(({ role }) => role === 'system').map(({ content }) => content);
  const content = paragraphs(system, ...prompts);
  const messages: ChatMessage[] = content ? [{ role: 'system', content }] : [];
  // A tool message is text only, and nothing may come between the results of one round.
  const shown: ChatMessage[] = [];
  for (const message of history) {
    if (message.role === 'tool') {
      const { images, ...text } = message;
      messages.push({ ...text, name: safeName(text.name) });
      const content = `The images that "${text.name}" returned to the call ${text.callId}:`;
      if (images?.length) shown.push({ role: 'user', content, images });
      continue;
    }
    messages.push(...shown.splice(0));
    if (message.role === 'user') messages.push(message);
    if (message.role !== 'assistant') continue;
    const { toolCalls, ...said } = message;
    if (toolCalls?.length) messages.push({ ...said, toolCalls: toolCalls.map(wellFormed) });
    // An empty reply is refused too.
    else if (said.content) messages.push(said);
  }
  return [...messages, ...shown];
}
