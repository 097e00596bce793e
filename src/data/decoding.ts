import type { StandardSchemaV1 } from '@modelcontextprotocol/client';
import type { Errors } from 'io-ts';

/** One line for each of io-ts's errors: the path, and what was expected there. It never quotes a value. */
export function describeErrors(errors: Errors, root = ''): string[] {
  const lines = errors.map(({ context, message }) => {
    // The members of an intersection appear in the context as if they were keys.
    const isKey = (_: unknown, index: number) =>
      (context[index - 1]?.type as { _tag?: string } | undefined)?._tag !== 'IntersectionType';
    const path = [root, ...context.filter(isKey).map(({ key }) => key)].filter(Boolean).join('.');
    return `${path && `${path}: `}${message ?? `expected ${context.at(-1)?.type.name}`}`;
  });
  return [...new Set(lines)];
}

/** One line for an issue of a Standard Schema: the path, and what is wrong there. */
export function describeIssue({ message, path = [] }: StandardSchemaV1.Issue): string {
  const keys = path.map((step) => String(typeof step === 'object' ? step.key : step));
  return keys.length > 0 ? `${keys.join('.')}: ${message}` : message;
}
