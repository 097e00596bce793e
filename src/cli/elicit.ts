import type {
  ElicitRequestParams,
  ElicitResult,
  PrimitiveSchemaDefinition,
} from '@modelcontextprotocol/client';
import { onElicitation } from '../index.js';
import { describeField, readField, yesOrNo, type FieldValue } from './formField.js';
import type { Terminal } from './terminal.js';
import { indent, oneLine } from './text.js';

const CANCEL = { action: 'cancel' } as const;

/** Asks until the answer fits. `value` is absent for a field left out; there is no result if the input ends. */
async function askField(
  terminal: Terminal,
  [name, field]: readonly [string, PrimitiveSchemaDefinition],
  isRequired: boolean,
  signal: AbortSignal,
): Promise<{ value?: FieldValue } | undefined> {
  const { help, prompt } = describeField(name, field, isRequired);
  if (help.length > 0) terminal.note(help.join('\n'));
  for (;;) {
    const text = await terminal.ask(prompt, signal);
    if (text === undefined) return undefined;
    const isBlank = text.trim() === '';
    if (isBlank && (field.default !== undefined || !isRequired)) return { value: field.default };
    const answer = isBlank ? { problem: 'It is required.' } : readField(field, text);
    if ('value' in answer) return answer;
    terminal.note(`That will not do. ${answer.problem}`);
  }
}

/** Asks until there is a yes or a no. A bare Enter agrees to nothing. */
async function confirm(
  terminal: Terminal,
  question: string,
  signal: AbortSignal,
): Promise<boolean | undefined> {
  for (;;) {
    const text = await terminal.ask(`${question} (y/n): `, signal);
    if (text === undefined || yesOrNo(text) !== undefined) return yesOrNo(text ?? '');
  }
}

async function converse(
  terminal: Terminal,
  params: ElicitRequestParams,
  server: string,
  signal: AbortSignal,
): Promise<ElicitResult> {
  if (signal.aborted) return CANCEL;
  terminal.note(`${oneLine(server)} asks:\n${indent(params.message)}`);
  if (params.mode === 'url')
    terminal.note(`Open this address in your browser:\n  ${oneLine(params.url)}`);
  const fields = params.mode === 'url' ? [] : Object.entries(params.requestedSchema.properties);
  const agrees = await confirm(terminal, fields.length > 0 ? 'Answer?' : 'Accept?', signal);
  if (!agrees) return agrees === undefined ? CANCEL : { action: 'decline' };
  if (params.mode === 'url') return { action: 'accept' };

  const content = new Map<string, FieldValue>();
  for (const field of fields) {
    const isRequired = params.requestedSchema.required?.includes(field[0]) ?? false;
    const answer = await askField(terminal, field, isRequired, signal);
    if (!answer) return CANCEL;
    if (answer.value !== undefined) content.set(field[0], answer.value);
  }
  return { action: 'accept', content: Object.fromEntries(content) };
}

/** A handler that puts the servers' questions to the user, one at a time. */
export function askAtPrompt(terminal: Terminal): object {
  let turn: Promise<unknown> = Promise.resolve();
  return onElicitation((params, connection, { signal }) => {
    const answer = turn.then(() => converse(terminal, params, connection.name, signal));
    turn = answer.catch(() => undefined);
    return answer;
  });
}
