import type { ContentBlock } from '@modelcontextprotocol/client';
import type { ChatImage } from './model.js';

// What OpenAI, Ollama, Anthropic and Gemini all take. Any other type may fail the whole request.
const PORTABLE = /^image\/(png|jpeg|webp)$/;

/** The image in a server's content, if it is one that models can see. */
export function imageIn(block: ContentBlock): ChatImage[] {
  const { data, mimeType = '' } =
    block.type === 'image'
      ? block
      : block.type === 'resource' && 'blob' in block.resource
        ? { data: block.resource.blob, mimeType: block.resource.mimeType }
        : {};
  const type = mimeType.toLowerCase().replace('/jpg', '/jpeg');
  return data && PORTABLE.test(type) ? [{ data, mimeType: type }] : [];
}

/** The `images` of a message, which is left out when there are none. */
export function withImages(images: readonly ChatImage[]): { images?: readonly ChatImage[] } {
  return images.length > 0 ? { images } : {};
}
