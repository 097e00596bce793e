/** Cuts text from a server to a length that suits a message. */
export function excerpt(text: string, length = 200): string {
  return text.length > length ? `${text.slice(0, length)}…` : text;
}

/** Percent escapes as the bytes that they stand for. Unlike `decodeURIComponent`, it never throws. */
export const unescapeBytes = (text: string): string =>
  text.replace(/%([\da-f]{2})/gi, (_, hex: string) => String.fromCharCode(parseInt(hex, 16)));
