import type { CallToolResult } from '@modelcontextprotocol/client';
import { either } from 'fp-ts';
import type * as t from 'io-ts';
import { isRecord } from '../data/values.js';
import type { Channel } from './channel.js';
import type { Fields } from './fields.js';
import { blockReader, isPlainText } from './contentBlock.js';
import * as codecs from './messageCodecs.js';
import { readAs, repairWarner } from './repair.js';
import { Fault } from '../model/fault.js';

/** A message's fields, repaired. Throws `protocol` if they are malformed. */
export function readFields<A>(
  { host, faults }: Channel,
  codec: t.Type<A, unknown>,
  raw: unknown,
  what: string,
): A {
  const refuse = (problem: string): never => {
    throw faults.make('protocol', `sent a malformed ${what}: ${problem}`);
  };
  return either.getOrElseW(refuse)(readAs(codec, raw, repairWarner(host, `a ${what}`)));
}

/** A result without the modern era's `resultType`, which must say that it is final. */
function finished({ faults, rpc }: Channel, raw: Fields): Fields {
  if (raw.resultType === undefined) return raw;
  const { resultType, ...result } = raw;
  if (resultType === 'complete' || resultType === null || !rpc.isModern) return result;
  throw faults.make('protocol', 'sent a result of a type that this client does not know.');
}

/** Before 2024-11-05, a tool's result was any JSON under this key. */
function fromOlderForm({ host }: Channel, { toolResult, ...rest }: Fields): Fields {
  host.warnOnce('The server gives results in the older form, as toolResult. They are converted.');
  if (isRecord(toolResult) && Array.isArray(toolResult.content)) return { ...rest, ...toolResult };
  const text = typeof toolResult === 'string' ? toolResult : JSON.stringify(toolResult);
  return { ...rest, content: [{ type: 'text', text }] };
}

/** Reads a tool's result. The tool has run, so a detail never loses it. */
export function readToolResult(channel: Channel, raw: Fields): CallToolResult {
  try {
    return toolResultIn(channel, raw);
  } catch (error) {
    throw error instanceof Fault ? error.with({ answered: true }) : error;
  }
}

function toolResultIn(channel: Channel, raw: Fields): CallToolResult {
  const given = finished(channel, raw);
  const { content, isError = false, _meta, structuredContent, toolResult = null } = given;
  const isPlain =
    Array.isArray(content) &&
    content.every(isPlainText) &&
    typeof isError === 'boolean' &&
    (_meta === undefined || isRecord(_meta)) &&
    structuredContent !== null &&
    toolResult === null;
  if (isPlain) return given as CallToolResult;

  const { host, faults, rpc } = channel;
  const isEmpty = Array.isArray(content) ? content.length === 0 : (content ?? null) === null;
  const current = isEmpty && toolResult !== null ? fromOlderForm(channel, given) : given;
  const result: Fields = { ...readFields(channel, codecs.toolResult, current, 'tool result') };
  // Without content, any of these keys marks another kind of result, which must not pass for an empty one.
  if (!result.content && (result.task ?? result.inputRequests ?? result.requestState))
    throw faults.make('protocol', 'sent a malformed tool result: it has no content');
  // The modern era allows any JSON there.
  if (result.structuredContent === null && !rpc.isModern) {
    repairWarner(host, 'a tool result')('structuredContent', 'null');
    delete result.structuredContent;
  }
  return { ...result, content: ((result.content ?? []) as unknown[]).map(blockReader(host)) };
}

/** Reads the result of any other request. That of an unknown method is its caller's to check. */
export function readResult(channel: Channel, method: string, raw: Fields): object {
  const read = <A>(codec: t.Type<A, unknown>) =>
    readFields(channel, codec, finished(channel, raw), `result of ${method}`);
  if (method === 'resources/read') {
    const result = read(codecs.readResult);
    const { contents = [] } = result;
    if (contents.every(({ text, blob }) => (text ?? blob) !== undefined))
      return { ...result, contents };
    throw channel.faults.make('protocol', "sent a resource's contents with neither text nor blob.");
  }
  if (method === 'prompts/get') {
    const result = read(codecs.promptResult);
    const readBlock = blockReader(channel.host);
    const messages = result.messages?.map((each) => ({
      ...each,
      content: readBlock(each.content),
    }));
    return { ...result, messages: messages ?? [] };
  }
  if (method === 'completion/complete') {
    const result = read(codecs.completeResult);
    return { ...result, completion: { values: [], ...result.completion } };
  }
  return raw.resultType === 'complete' ? finished(channel, raw) : raw;
}
