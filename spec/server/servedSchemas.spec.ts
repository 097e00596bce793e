import { AjvJsonSchemaValidator as Ajv2 } from '@modelcontextprotocol/client/validators/ajv';
import { AjvJsonSchemaValidator as Ajv1 } from '@modelcontextprotocol/sdk/validation/ajv';
import { expect } from 'chai';
import fc from 'fast-check';
import { checkValue } from '../../src/schema/checkValue.js';
import { servedInputSchema, servedOutputSchema } from '../../src/server/servedSchemas.js';

const around = (a, more = {}) => ({ type: 'object', properties: { a }, ...more });

const { schema: schemas } = fc.letrec((tie) => {
  const part = fc.oneof(
    { maxDepth: 2 },
    fc.constantFrom(true, false, {}, { type: 'string' }),
    tie('schema'),
  );
  const parts = fc.array(part, { maxLength: 2 });
  const settings = {
    type: fc.constantFrom('string', 'array', 'object', ['number', 'null'], 'str', null, []),
    format: fc.constantFrom('date-time', 'uri', 7),
    pattern: fc.constantFrom('^x', '(?P<a>x)', '\\-', 1),
    nullable: fc.boolean(),
    required: fc.constantFrom(['a'], true, null),
    enum: fc.constantFrom([], ['x', 1], 'x'),
    exclusiveMinimum: fc.constantFrom(0, true),
    multipleOf: fc.constantFrom(0.1, 2),
    $ref: fc.constantFrom('#/$defs/text', '#/$defs/none', '#/required', 'https://example.com/a'),
    id: fc.constant('a'),
    $id: fc.constant('https://example.com/a'),
    items: fc.oneof(part, parts),
    prefixItems: parts,
    unevaluatedItems: part,
    additionalProperties: part,
    properties: fc.dictionary(fc.constant('a'), part),
    not: part,
    oneOf: parts,
    anyOf: parts,
  };
  const entry = fc.oneof(
    ...Object.entries(settings).map(([key, value]) => fc.tuple(fc.constant(key), value)),
  );
  return { schema: fc.array(entry, { minLength: 1, maxLength: 3 }).map(Object.fromEntries) };
});
const VALUES = [
  'x',
  '2026-01-01T10:00:00',
  0.3,
  2,
  null,
  [],
  ['x'],
  [1, 'x'],
  {},
  { a: 'x' },
  { b: 1 },
];

describe('the schemas that hosts are given', () => {
  it("compile in both SDKs' clients, and fit every result that the client accepts", () => {
    const hosts = [new Ajv1(), new Ajv2()];
    let kept = 0;
    fc.assert(
      fc.property(schemas, (a) => {
        const original = around(a, { $defs: { text: { type: 'string' } } });
        const served = servedOutputSchema(original);
        if (!served) return;
        kept++;
        const accepted = VALUES.filter((a) => !checkValue(original, { a }, 'output').mismatch);
        for (const check of hosts.map((host) => host.getValidator(served)))
          expect(accepted.filter((a) => !check({ a }).valid)).to.deep.equal([]);
      }),
      { seed: 1, numRuns: Number(process.env.RUNS ?? 150) },
    );
    expect(kept).to.be.above(30);
  });

  it('keep an ordinary output schema as it is', () => {
    const schema = around(
      { anyOf: [{ $ref: '#/$defs/row' }, { type: 'null' }], default: null, title: 'A' },
      { $defs: { row: around({ type: 'string', pattern: '^\\d+$' }, { required: ['a'] }) } },
    );
    expect(servedOutputSchema(schema)).to.deep.equal(schema);
  });

  it('lose only what a host would judge differently', () => {
    const tuple = { type: 'array', prefixItems: [{ type: 'string' }] };
    expect(servedOutputSchema(around({ ...tuple, items: false }))).to.deep.equal(around(tuple));
    expect(servedOutputSchema(around({ type: 'string', format: 'date' }))).to.deep.equal(
      around({ type: 'string' }),
    );
  });

  it('have no circle of references', () => {
    expect(servedOutputSchema(around({ $ref: '#/properties/a' }))).to.equal(undefined);
  });

  it('have an object for each property, and ask for no headers', () => {
    const properties = { a: true, b: false, c: { type: 'string', 'x-mcp-header': 'C' } };
    expect(servedInputSchema({ properties }).properties).to.deep.equal({
      a: {},
      b: { not: {} },
      c: { type: 'string' },
    });
  });
});
