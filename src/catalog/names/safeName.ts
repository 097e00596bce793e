import { digest } from '../../data/digest.js';

const MAX_LENGTH = 64;
const SAFE = /^[a-zA-Z_]\w{0,63}$/;

/** Whether OpenAI, Anthropic and Gemini all accept this name. */
export function isSafeName(name: string): boolean {
  return SAFE.test(name);
}

/**
 * The safe name closest to `name` that is not taken.
 *
 * @remarks
 * A name that loses letters always gets a digest of the whole, taken or not, so that what it
 * becomes does not depend on its neighbours.
 *
 * @param fallback - The stem for a name of which no letter is left.
 */
export function safeName(
  name: string,
  taken: { has(name: string): boolean },
  fallback: string,
): string {
  const underscored = (text: string) => text.replace(/\W/g, '_').replace(/^(?=\d)/, '_');
  const plain = underscored(name);
  if (/^[ -~]*$/.test(name) && isSafeName(plain) && !taken.has(plain)) return plain;

  const words = name
    .normalize('NFKD')
    .replace(/\p{M}/gu, '')
    .match(/[a-z\d]+/gi);
  const stem = underscored(words?.join('_') ?? fallback);
  for (let round = 0; ; round++) {
    const suffix = `_${digest(round === 0 ? name : `${name} ${round}`)}`;
    const candidate = stem.slice(0, MAX_LENGTH - suffix.length) + suffix;
    if (!taken.has(candidate)) return candidate;
  }
}
