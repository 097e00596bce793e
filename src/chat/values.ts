import { isRecord } from '../data/values.js';
import type { ChatImage } from './model.js';

/** The value if it is a JSON object, or else `undefined`. */
export function asObject(value: unknown): Record<string, unknown> | undefined {
  return isRecord(value) ? value : undefined;
}

/** The `images` of a message, which is left out when there are none. */
export function withImages(images: readonly ChatImage[]): { images?: readonly ChatImage[] } {
  return images.length > 0 ? { images } : {};
}

/** Puts text from a server between tags that it cannot close. */
export function enclose(tag: string, attributes: Record<string, string>, text: string): string {
  const pairs = Object.entries(attributes).map(
    ([key, value]) => ` ${key}=${JSON.stringify(value)}`,
  );
  const inside = `${pairs.join('')}>\n${text}\n`.replace(new RegExp(`<(?=/?${tag})`, 'gi'), '&lt;');
  return `<${tag}${inside}</${tag}>`;
}

/** Joins the texts that are not empty, with a blank line between them. */
export function paragraphs(...texts: readonly (string | undefined)[]): string {
  return texts.filter(Boolean).join('\n\n');
}
