import { sortKeys } from '../data/sortKeys.js';

/** What could end a line, steer a terminal or reorder the text around it. */
const UNSAFE = /[\p{Cc}\p{Zl}\p{Zp}\p{Bidi_Control}]/gu;

const escape = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;

/** A JSON value as the type that has only that value. */
export const literal = (value: unknown) => JSON.stringify(value, sortKeys).replace(UNSAFE, escape);

/** A property's name, in quotes if it needs them. */
export const propertyName = (name: string) =>
  /^[A-Za-z_$][\w$]*$/.test(name) ? name : literal(name);

/** The lines of a doc comment. No text can end it, or become a tag or a directive to the compiler. */
export function comment(...paragraphs: readonly unknown[]): string[] {
  const lines = paragraphs
    .filter((paragraph) => typeof paragraph === 'string')
    .map((paragraph) => paragraph.trim())
    .filter(Boolean)
    .join('\n\n')
    .replaceAll('*/', '*\\/')
    .replace(/(?<!\w)@/g, '\\@')
    .split(/\r?\n/)
    .map((line) => line.replace(UNSAFE, ' ').trimEnd());
  if (lines.length === 1) return lines[0] ? [`/** ${lines[0]} */`] : [];
  return ['/**', ...lines.map((line) => ` * ${line}`.trimEnd()), ' */'];
}

/** Members between braces, one level further in. */
export const block = (members: readonly string[]) =>
  ['{', ...members.map((member) => member.replace(/^/gm, '  ')), '}'].join('\n');
