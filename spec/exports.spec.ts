import { readFileSync, writeFileSync } from 'node:fs';
import { expect } from 'chai';
import ts from 'typescript';

const SNAPSHOT = 'spec/exports.txt';

/** The names that a file exports, read from its text. Entry points list them one by one. */
function exportsOf(path: string): string[] {
  const { statements } = ts.createSourceFile(
    path,
    readFileSync(path, 'utf8'),
    ts.ScriptTarget.Latest,
  );
  return statements.flatMap((node) => {
    if (ts.isExportDeclaration(node)) {
      if (!node.exportClause) throw new Error(`${path} must list its exports by name`);
      return node.exportClause.elements.map(
        (each) => `${node.isTypeOnly || each.isTypeOnly ? 'type ' : ''}${each.name.text}`,
      );
    }
    if (!node.modifiers?.some(({ kind }) => kind === ts.SyntaxKind.ExportKeyword)) return [];
    if (ts.isVariableStatement(node))
      return node.declarationList.declarations.map(({ name }) => name.text);
    return `${ts.isInterfaceDeclaration(node) || ts.isTypeAliasDeclaration(node) ? 'type ' : ''}${node.name.text}`;
  });
}

describe('the public API', () => {
  it(`is what ${SNAPSHOT} lists (UPDATE=1 rewrites it; a released line must stay)`, () => {
    const entries = Object.entries(JSON.parse(readFileSync('package.json', 'utf8')).exports);
    const lines = entries
      .filter(([, file]) => file.endsWith('.js'))
      .flatMap(([entry, file]) => {
        const names = new Set(exportsOf(file.replace('dist', 'src').replace(/js$/, 'ts')));
        return [...names].sort().map((name) => `rxmcp${entry.slice(1)} ${name}\n`);
      });
    if (process.env.UPDATE) writeFileSync(SNAPSHOT, lines.join(''));
    expect(lines.join('')).to.equal(readFileSync(SNAPSHOT, 'utf8'));
  });
});
