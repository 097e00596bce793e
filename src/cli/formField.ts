import type { PrimitiveSchemaDefinition } from '@modelcontextprotocol/client';
import { CfWorkerJsonSchemaValidator } from '@modelcontextprotocol/client/validators/cf-worker';
import { oneLine } from './text.js';

/** What a form's field can hold. */
export type FieldValue = string | number | boolean | string[];

interface Choice {
  readonly const: string;
  readonly title?: string;
}

const YES_NO = new Map([
  ...['y', 'yes', 'true'].map((word) => [word, true] as const),
  ...['n', 'no', 'false'].map((word) => [word, false] as const),
]);

/** Reads a yes or a no. */
export function yesOrNo(text: string): boolean | undefined {
  return YES_NO.get(text.trim().toLowerCase());
}

function choicesOf(field: PrimitiveSchemaDefinition): readonly Choice[] {
  const options = 'items' in field ? field.items : field;
  if ('oneOf' in options) return options.oneOf;
  if ('anyOf' in options) return options.anyOf;
  const titles = 'enumNames' in field ? field.enumNames : undefined;
  return 'enum' in options
    ? options.enum.map((it, index) => ({ const: it, title: titles?.[index] }))
    : [];
}

/** What to print before a field is asked for, and the prompt itself. */
export function describeField(
  name: string,
  field: PrimitiveSchemaDefinition,
  isRequired: boolean,
): { help: string[]; prompt: string } {
  const choices = choicesOf(field).map(
    (choice, index) =>
      `  ${index + 1}) ${oneLine([choice.const, choice.title].filter(Boolean).join(': '))}`,
  );
  const hints = [
    {
      boolean: 'y/n',
      number: 'number',
      integer: 'whole number',
      array: 'comma-separated',
      string: '',
    }[field.type],
    'format' in field && field.format,
    field.default === undefined ? !isRequired && 'optional' : `default: ${String(field.default)}`,
  ].filter(Boolean);
  return {
    help: [...(field.description ? [oneLine(field.description)] : []), ...choices],
    prompt: `${oneLine(`${field.title ?? name} ${hints.length > 0 ? `(${hints.join(', ')})` : ''}`)}: `,
  };
}

function convert(field: PrimitiveSchemaDefinition, text: string): FieldValue {
  const choices = choicesOf(field);
  const pick = (word: string) =>
    (choices.find((choice) => choice.const === word) ?? choices[Number(word) - 1])?.const ?? word;
  switch (field.type) {
    case 'boolean':
      return yesOrNo(text) ?? text;
    case 'array':
      return text.split(',').map((word) => pick(word.trim()));
    case 'string':
      return choices.length > 0 ? pick(text.trim()) : text;
    default:
      return Number.isFinite(Number(text)) ? Number(text) : text;
  }
}

/** Reads what was typed for a field, or says why it will not do. */
export function readField(
  field: PrimitiveSchemaDefinition,
  text: string,
): { value: FieldValue } | { problem: string } {
  const value = convert(field, text);
  const validate = new CfWorkerJsonSchemaValidator().getValidator(structuredClone(field));
  const { errorMessage } = validate(value);
  return errorMessage === undefined
    ? { value }
    : { problem: oneLine(errorMessage.replaceAll('#: ', '')) };
}
