import type { ContentBlock } from '@modelcontextprotocol/client';

/** An image in base64. */
export interface ModelImage {
  readonly data: string;
  readonly mimeType: string;
}

/** What OpenAI, Ollama, Anthropic and Gemini all take. One image of another type may fail a whole request. */
export const PORTABLE_IMAGE_TYPES: readonly string[] = ['image/png', 'image/jpeg', 'image/webp'];

function binaryOf(block: ContentBlock): Partial<ModelImage> {
  if (block.type === 'image') return block;
  if (block.type !== 'resource' || !('blob' in block.resource)) return {};
  return { data: block.resource.blob, mimeType: block.resource.mimeType };
}

/* eslint-disable no-control-regex -- These are bytes. */
/** How the bytes of each type begin. */
const SIGNATURES: readonly (readonly [string, RegExp])[] = [
  ['image/png', /^\x89PNG/],
  ['image/jpeg', /^\xff\xd8\xff/],
  ['image/gif', /^GIF8[79]a/],
  ['image/webp', /^RIFF.{4}WEBP/s],
  // Images, and what else a server may take for one, that no provider accepts as an image.
  ['other', /^(?:BM.{4}\0{4}|II\*\0|MM\0\*|.{4}ftyp|\0\0\x01\0|%PDF|\s*<)/s],
];
/* eslint-enable no-control-regex */

/** An image's type by its bytes, which is what providers check. A file server may go by its extension. */
function typeOf(data: string, stated: string): string {
  const start = /^[\w+/]{4,16}/.exec(data)?.[0].replaceAll('_', '/') ?? '';
  const head = atob(start.slice(0, start.length - (start.length % 4)));
  const label = stated.replace(/;.*/s, '').trim().toLowerCase().replace('/jpg', '/jpeg');
  if (!label.startsWith('image/')) return label;
  return SIGNATURES.find(([, signature]) => signature.test(head))?.[0] ?? label;
}

/** The images of these types in a server's content, each type spelled as providers want it. */
export function imagesIn(
  content: readonly ContentBlock[],
  types = PORTABLE_IMAGE_TYPES,
): ModelImage[] {
  return content.map(binaryOf).flatMap(({ data = '', mimeType: stated = '' }) => {
    const mimeType = typeOf(data, stated);
    return data && types.includes(mimeType) ? [{ data, mimeType }] : [];
  });
}

/** An image as a `data:` URL. */
export function dataUrl({ mimeType, data }: ModelImage): string {
  return `data:${mimeType};base64,${data}`;
}
