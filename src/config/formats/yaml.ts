import { Composer, isMap, isScalar, Lexer, Parser, visit } from 'yaml';
import type { CST, Document, ErrorCode } from 'yaml';
import { limitValues, MAX_DEPTH } from '../data.js';
import { Mistake } from '../reading.js';
import type { Syntax, SyntaxReport } from './syntax.js';

const MAX_ALIASES = 1000;
const INDENT = 'check the indentation, and quote a value that holds ": ".';

// The parser's own messages quote the text, which may be a secret.
const FIXES: Partial<Record<ErrorCode, string>> = {
  BAD_DQ_ESCAPE: 'a backslash in double quotes must be doubled. Or use single quotes.',
  BAD_INDENT: 'the indentation does not line up, or a bracket before this is not closed.',
  BLOCK_AS_IMPLICIT_KEY: INDENT,
  MULTILINE_IMPLICIT_KEY: 'a key needs ": " after it. Check that, and the indentation.',
  MISSING_CHAR: 'a closing quote, a ": ", a "," or a "- " is missing.',
  TAB_AS_INDENT: 'YAML does not allow tabs as indentation. Use spaces.',
};

function check(document: Document.Parsed, report: SyntaxReport): boolean {
  const problems = document.errors
    // The value survives this one, and Maven's `@project.version@` is in many source files.
    .filter(({ code }) => code !== 'BAD_SCALAR_START')
    .map(({ code, pos }): [number, string] => [
      pos[0],
      FIXES[code] ?? 'this is not valid YAML. Check the indentation, or quote the value.',
    ]);
  const anchors = new Set<string | undefined>();
  let aliases = 0;
  visit(document, {
    Alias(_, { source, range }) {
      if (++aliases > MAX_ALIASES) throw tooManyAliases();
      if (anchors.has(source)) return;
      problems.push([range?.[0] ?? 0, 'no anchor has this name. Quote text that starts with "*".']);
    },
    Value(_, node) {
      anchors.add(node.anchor);
      if (node.tag && !node.tag.startsWith('tag:')) {
        problems.push([node.range?.[0] ?? 0, 'text that starts with "!" must be quoted.']);
      }
      // The parser's check for this takes quadratic time.
      const keys = new Set<unknown>();
      for (const { key } of isMap(node) ? node.items : []) {
        if (!isScalar(key)) continue;
        if (keys.has(key.value)) {
          problems.push([key.range?.[0] ?? 0, 'this key is given twice. Merge the two.']);
        }
        keys.add(key.value);
      }
    },
  });
  for (const problem of problems) report.fail(...problem);
  return problems.length === 0;
}

function tooManyAliases(): Mistake {
  return new Mistake(`its aliases expand more than ${MAX_ALIASES} times. Use fewer.`);
}

function dataOf(document: Document.Parsed): unknown {
  try {
    return document.toJS({ maxAliasCount: MAX_ALIASES });
  } catch (error) {
    if (error instanceof ReferenceError) throw tooManyAliases();
    throw new Mistake('a "<<" does not name a map. Give it the alias of another map.');
  }
}

/** Composing recurses, and V8 aborts the process if its stack runs out while it compiles a RegExp. */
function* shallowTokens(text: string): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    yield* parser.next(lexeme);
    if (parser.stack.length > MAX_DEPTH) throw new Mistake('is nested too deeply. Flatten it.');
  }
  yield* parser.end();
}

/** YAML with any number of documents. */
export const yaml: Syntax = (text, report) => {
  const composer = new Composer({
    schema: 'failsafe',
    customTags: ['null'],
    merge: true,
    uniqueKeys: false,
    logLevel: 'error',
  });
  // Copying from a web page may put a no-break space after a key.
  const spaced = text.replace(/^( *[\w.-]+:)\u00A0/gm, '$1 ');
  const documents = [...composer.compose(shallowTokens(spaced))];
  const data = documents.filter((document) => check(document, report)).map(dataOf);
  limitValues(data);
  return data;
};
