import { sha256 } from '@noble/hashes/sha2.js';
import { bytesToHex } from '@noble/hashes/utils.js';

/** The SHA-256 of a text's UTF-16, since not every test environment has a TextEncoder. Stored values depend on it. */
export function sha256Of(text: string): string {
  const units = Uint16Array.from({ length: text.length }, (_, index) => text.charCodeAt(index));
  return bytesToHex(sha256(new Uint8Array(units.buffer)));
}
