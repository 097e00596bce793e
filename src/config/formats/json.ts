import { parseTree, printParseErrorCode, type Node, type ParseError } from 'jsonc-parser';
import type { Syntax } from './syntax.js';

const FIXES: Readonly<Record<string, string>> = {
  InvalidSymbol: 'this is not JSON. Put keys and text in straight double quotes.',
  PropertyNameExpected: 'a key in double quotes is missing here.',
  ValueExpected: 'a value is missing here.',
  ColonExpected: 'a ":" is missing after the key.',
  CommaExpected: 'a "," is missing before this.',
  CloseBraceExpected: 'a "}" is missing here.',
  CloseBracketExpected: 'a "]" is missing here.',
  EndOfFileExpected: 'the JSON ends before this. Look for one "}" too many, or a missing "{".',
  UnexpectedEndOfComment: 'the comment is not closed. Add "*/".',
  UnexpectedEndOfString: 'the text is not closed. Add a double quote.',
  InvalidEscapeCharacter: 'a backslash in text must be doubled, as in "C:\\\\tools".',
  InvalidUnicode: 'a backslash in text must be doubled, unless "u" and four hex digits follow.',
  InvalidCharacter: 'the text holds a tab or another control character. Escape it, as in "\\t".',
};

/** JSON with comments and trailing commas. */
export const json: Syntax = (text, report) => {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true, allowEmptyContent: true });
  for (const { error, offset } of errors) {
    report.fail(offset, FIXES[printParseErrorCode(error)] ?? 'this is not valid JSON. Quote it.');
  }

  const valueOf = (node: Node): unknown => {
    // As written: a double would turn the version 1.10 into 1.1, and round a long id.
    if (node.type === 'number') return text.slice(node.offset, node.offset + node.length);
    if (node.type === 'array') return node.children?.map(valueOf);
    if (node.type !== 'object') return node.value;
    const fields = new Map<string, unknown>();
    for (const property of node.children ?? []) {
      const [key, value] = property.children as [Node, Node];
      const name = key.value as string;
      if (fields.has(name)) report.warn(key.offset, `"${name}" is given twice. The last is used.`);
      fields.set(name, valueOf(value));
    }
    return Object.fromEntries(fields);
  };
  return tree && errors.length === 0 ? [valueOf(tree)] : [];
};
