import type { ReadResourceResult } from '@modelcontextprotocol/client';
import { defaultIfEmpty, forkJoin, from, map, of, take, throwIfEmpty, type Observable } from 'rxjs';
import { isPending } from '../rx/answer.js';
import { McpClientError, type Answer } from '../index.js';
import { imagesIn } from '../forModels/images.js';
import type { ChatImage, ChatMessage } from './model.js';
import type { ChatOptions } from './types.js';
import { asObject, enclose, paragraphs, withImages } from './values.js';

type Contents = ReadResourceResult['contents'][number];

const invalid = (message: string) => new McpClientError('invalid-arguments', message);

function checkMessage(message: ChatMessage, index: number): void {
  const { role, content } = asObject(message) ?? {};
  const known = ['system', 'user', 'assistant', 'tool'].some((each) => each === role);
  if (known && typeof content === 'string') return;
  throw invalid(
    `messages[${index}] needs a role (system, user, assistant or tool) and a string as its content.`,
  );
}

function checkImage(image: ChatImage, index: number): ChatImage {
  const { data, mimeType } = asObject(image) ?? {};
  const isBase64 = typeof data === 'string' && data !== '' && !/[^\s\w+/=-]/.test(data);
  if (isBase64 && typeof mimeType === 'string') return { data: data.replace(/\s/g, ''), mimeType };
  throw invalid(`images[${index}] must be { data, mimeType }, with base64 and no "data:" prefix.`);
}

function read(resource: Answer<ReadResourceResult>, index: number): Observable<Contents[]> {
  const unusable = () => invalid(`resources[${index}] must be what readResource gives.`);
  return (isPending(resource) ? from(resource) : of(resource)).pipe(
    take(1),
    throwIfEmpty(unusable),
    map((result) => {
      const contents = asObject(result)?.contents;
      if (!Array.isArray(contents)) throw unusable();
      return contents as Contents[];
    }),
  );
}

function utf8(base64: string): string | undefined {
  try {
    const bytes = Uint8Array.from(atob(base64), (char) => char.charCodeAt(0));
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

function attach(resource: Contents): { text: string; images: ChatImage[] } {
  const { uri, mimeType = 'application/octet-stream' } = resource;
  const images = imagesIn([{ type: 'resource', resource }]);
  const quote = (text: string) => ({ text: enclose('resource', { uri }, text), images });
  if ('text' in resource) return quote(resource.text);
  if (images.length > 0) return quote('(an image, attached)');
  const text = /^text\/|[/+](json|xml|yaml)\b/.test(mimeType) ? utf8(resource.blob) : undefined;
  if (text !== undefined) return quote(text);
  throw invalid(
    `The resource ${uri.split('?')[0]} is ${mimeType}. A model can be given UTF-8 text, PNG, JPEG and WebP.`,
  );
}

/** The conversation that a chat starts from: the earlier messages, then the prompt with what it brings. */
export function opening(prompt: string, options: ChatOptions): Observable<readonly ChatMessage[]> {
  const { messages = [], resources = [] } = options;
  if (typeof prompt !== 'string') throw invalid('The prompt must be a string.');
  messages.forEach(checkMessage);
  const ownImages = (options.images ?? []).map(checkImage);
  return forkJoin(resources.map(read)).pipe(
    defaultIfEmpty([]),
    map((results) => {
      const attached = results.flat().map(attach);
      const content = paragraphs(...attached.map(({ text }) => text), prompt);
      const images = [...attached.flatMap((each) => each.images), ...ownImages];
      if (content.trim() || images.length > 0) {
        return [...messages, { role: 'user', content, ...withImages(images) }];
      }
      if (messages.length > 0) return messages;
      throw invalid('The prompt is empty, and there are no earlier messages to go on from.');
    }),
  );
}
