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

/** The images of these types in a server's content, each type spelled as providers want it. */
export function imagesIn(
  content: readonly ContentBlock[],
  types = PORTABLE_IMAGE_TYPES,
): ModelImage[] {
  return content.map(binaryOf).flatMap(({ data, mimeType: given = '' }) => {
    const mimeType = given.replace(/;.*/s, '').trim().toLowerCase().replace('/jpg', '/jpeg');
    return data && types.includes(mimeType) ? [{ data, mimeType }] : [];
  });
}

/** An image as a `data:` URL. */
export function dataUrl({ mimeType, data }: ModelImage): string {
  return `data:${mimeType};base64,${data}`;
}
