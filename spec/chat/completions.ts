import { sendJson, standIn } from './support.js';

const isObjectJson = (text) => {
  try {
    return JSON.parse(text).constructor === Object;
  } catch {
    return false;
  }
};

/** Why OpenAI or Ollama would refuse this request, if either would. */
function objection({ url, body }) {
  if (url.pathname !== '/v1/chat/completions') return 'no such endpoint';
  if (body.stream !== true) return 'this endpoint only streams';
  if (body.tools?.length === 0) return 'tools is empty';
  if (body.tool_choice && !body.tools) return 'tool_choice needs tools';
  for (const { type, function: tool } of body.tools ?? []) {
    if (type !== 'function' || !/^[\w-]{1,64}$/.test(tool.name)) return 'bad tool name';
    if (tool.parameters.type !== 'object' || !tool.parameters.properties) return 'bad schema';
  }
  const waiting = new Set();
  for (const { role, content, tool_calls, tool_call_id } of body.messages) {
    if (role === 'tool' && !waiting.delete(tool_call_id)) return 'a result without a call';
    if (role !== 'tool' && waiting.size > 0) return 'a call without a result';
    if (role !== 'user' && typeof content !== 'string') return `${role} content must be text`;
    if (tool_calls?.length === 0) return 'tool_calls is empty';
    for (const { id, function: call } of tool_calls ?? []) {
      if (!id || waiting.has(id)) return 'bad call id';
      if (!/^[\w-]+$/.test(call.name)) return 'bad call name';
      if (!isObjectJson(call.arguments)) return 'invalid tool call arguments';
      waiting.add(id);
    }
    const images = Array.isArray(content) ? content.filter(({ type }) => type !== 'text') : [];
    if (
      images.some(({ image_url }) => !/^data:image\/(png|jpeg|webp);base64,/.test(image_url.url))
    ) {
      return 'invalid image input';
    }
  }
  return waiting.size > 0 ? 'a call without a result' : undefined;
}

/**
 * A Chat Completions endpoint that gives these replies in turn. A reply is `{ deltas, finish }`, or
 * `{ status, message }`, or a function of the request's body that gives one. With `hang` it never ends.
 */
export function completionsEndpoint(replies) {
  return standIn((request, response, turn) => {
    const message = objection(request);
    const script = message ? { status: 400, message } : replies[turn];
    const reply = typeof script === 'function' ? script(request.body) : script;
    if (reply.status) {
      const error = { message: reply.message, type: 'api_error', param: null, code: null };
      return sendJson(response, reply.status, { error });
    }
    const { deltas, finish = 'stop', hang, last } = reply;
    const send = (data) => response.write(`data: ${JSON.stringify(data)}\n\n`);
    const chunk = (choices) =>
      send({
        id: 'chatcmpl-1',
        object: 'chat.completion.chunk',
        model: request.body.model,
        choices,
      });
    response.writeHead(200, { 'content-type': 'text/event-stream' });
    for (const delta of deltas) chunk([{ index: 0, delta, finish_reason: null }]);
    if (hang) return;
    if (last) send(last);
    if (finish) chunk([{ index: 0, delta: {}, finish_reason: finish }]);
    // The chunk that carries usage has no choices.
    chunk([]);
    response.end('data: [DONE]\n\n');
  });
}

/** A reply in text. */
export const says = (...texts) => ({ deltas: texts.map((content) => ({ content })) });

/** A reply made of these fragments of calls, one in each chunk. */
export const calls = (...fragments) => ({
  deltas: fragments.map(({ index, id, name, args, ...rest }) => ({
    tool_calls: [{ index, id, type: 'function', function: { name, arguments: args }, ...rest }],
  })),
  finish: 'tool_calls',
});
