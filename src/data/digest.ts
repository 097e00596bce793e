import { unescapeBytes } from './text.js';

/**
 * Eight hex digits for a name: 32-bit FNV-1a of its UTF-8. Web Crypto's digests are promises, and this
 * one guards no secret. Names that users have stored depend on it.
 */
export function digest(text: string): string {
  let hash = 0x811c9dc5;
  // Jest's jsdom has no TextEncoder.
  const escaped = encodeURIComponent(text.replace(/\p{Cs}/gu, '\uFFFD'));
  for (const byte of unescapeBytes(escaped))
    hash = Math.imul(hash ^ byte.charCodeAt(0), 0x01000193);
  return (hash >>> 0).toString(16).padStart(8, '0');
}
