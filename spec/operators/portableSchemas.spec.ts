import { expect } from 'chai';
import fc from 'fast-check';
import { map } from 'rxjs';
import { z } from 'zod';
import { tieToServer } from '../../src/model/serverBehind.js';
import { portableSchemas } from '../../src/index.js';
import { checkValue } from '../../src/schema/checkValue.js';
import { fakeTool } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { resultOf, through } from './policyKit.js';

const ALLOWED = `type title description default enum anyOf properties required items pattern minimum
  maximum minLength maxLength minItems maxItems minProperties maxProperties additionalProperties`.split(
  /\s+/,
);

/** The rules of the three providers together. */
function expectPortable(schema, root = true) {
  expect(ALLOWED).to.include.members(Object.keys(schema));
  if (root) expect(schema).to.include({ type: 'object' }).and.not.have.property('anyOf');
  if (root) for (const key in schema.properties) expect(key).to.match(/^[\w.-]{1,64}$/);
  if ('type' in schema) expect(schema.type).to.be.a('string');
  if (schema.type === 'object') expect(schema.properties).to.be.an('object');
  if (schema.type === 'array') expect(schema.items).to.be.an('object');
  if (schema.enum) expect(schema.type).to.equal('string');
  for (const choice of schema.enum ?? []) expect(choice).to.be.a('string').and.not.equal('');
  for (const key of schema.required ?? []) expect(schema.properties).to.have.own.property(key);
  const parts = [Object.values(schema.properties ?? {}), schema.anyOf ?? [], schema.items ?? []];
  if (schema.pattern) expect(schema.pattern).to.match(/^\^.*\$$/);
  if (schema.additionalProperties !== true) parts.push(schema.additionalProperties ?? []);
  for (const part of parts.flat()) expectPortable(part, false);
}

function convert(inputSchema) {
  const [tool] = through(portableSchemas(), fakeTool('t', { inputSchema }));
  expectPortable(tool.definition.inputSchema);
  return tool.definition.inputSchema;
}

const object = (properties, rest = {}) => ({ type: 'object', properties, ...rest });
const field = (schema, rest) => convert(object({ a: schema }, rest)).properties.a;
const string = { type: 'string' };
const number = { type: 'number' };
const mapOf = (additionalProperties, rest = {}) => object({}, { additionalProperties, ...rest });

describe('portableSchemas', () => {
  const fields = {
    'an array without items': [{ type: 'array' }, { type: 'array', items: {} }],
    'a constant': [{ const: 'x' }, { type: 'string', enum: ['x'] }],
    'an enum of numbers': [{ enum: [1, 2] }, { type: 'number', description: '(enum: [1,2])' }],
    'an enum with null': [
      { enum: ['x', null] },
      { anyOf: [{ type: 'string', enum: ['x'] }, { type: 'null' }] },
    ],
    'a list of types': [
      { type: ['string', 'null'], maxLength: 3, description: 'd' },
      { anyOf: [{ type: 'string', maxLength: 3 }, { type: 'null' }], description: 'd' },
    ],
    nullable: [{ type: 'number', nullable: true }, { anyOf: [number, { type: 'null' }] }],
    oneOf: [{ oneOf: [string, number] }, { anyOf: [string, number] }],
    allOf: [
      { allOf: [object({ x: string }, { required: ['x'] }), object({ y: number })] },
      object({ x: string, y: number }, { required: ['x'] }),
    ],
    'additionalProperties: true': [{ type: 'object', additionalProperties: true }, mapOf(true)],
    'a bare object': [{ type: 'object' }, mapOf(true)],
    'an object that names no property': [object({}), mapOf(true)],
    'a map': [{ additionalProperties: { const: 'x' } }, mapOf({ ...string, enum: ['x'] })],
    'a map with patterns': [
      { type: 'object', patternProperties: { '^x-': number }, additionalProperties: false },
      mapOf(number),
    ],
    'an optional map': [{ type: ['object', 'null'] }, { anyOf: [mapOf(true), { type: 'null' }] }],
    'named properties beside others': [
      object({ x: string }, { unevaluatedProperties: number }),
      object({ x: string }, { additionalProperties: number }),
    ],
    'an unanchored pattern': [
      { ...string, pattern: 'a+' },
      { ...string, description: '(pattern: "a+")' },
    ],
    'an anchored pattern': [
      { ...string, pattern: '^v\\d+$' },
      { ...string, pattern: '^v[0-9]+$' },
    ],
    'a length too great for a grammar': [
      { ...string, minLength: 1, maxLength: 65536 },
      { ...string, minLength: 1, description: '(maxLength: 65536)' },
    ],
    'additionalProperties: false': [object({}, { additionalProperties: false }), object({})],
    'a tuple': [
      { type: 'array', prefixItems: [string, number] },
      {
        type: 'array',
        items: { anyOf: [string, number] },
        description: '(in this order: [string, number])',
      },
    ],
    'a format': [
      { type: 'string', format: 'uri', description: 'Where.' },
      { type: 'string', description: 'Where. (format: "uri")' },
    ],
    'a pattern that only Python reads': [
      { type: 'string', pattern: '(?P<x>a)' },
      { type: 'string', description: '(pattern: "(?P<x>a)")' },
    ],
    'a required property that is not described': [
      { required: ['x'] },
      object({ x: {} }, { required: ['x'] }),
    ],
    'a dangling reference': [{ $ref: '#/$defs/gone', description: 'd' }, { description: 'd' }],
    'a reference to another document': [{ $ref: 'other.json#/a' }, {}],
    'malformed keywords': [{ type: 'String', required: true, description: 7, anyOf: 1 }, string],
  };
  for (const [what, [original, portable]] of Object.entries(fields)) {
    it(`converts ${what}`, () => expect(field(original)).to.deep.equal(portable));
  }

  it('adds empty properties, and keeps a tool that needs no change', () => {
    expect(convert({ type: 'object' })).to.deep.equal(object({}));
    const tool = fakeTool('t', { inputSchema: object({ a: string }, { required: ['a'] }) });
    expect(through(portableSchemas(), tool)[0]).to.equal(tool);
  });

  it('keeps a map at the root, also as a member of a union', () => {
    expect(convert(mapOf(string))).to.deep.equal(mapOf(string));
    const portable = convert({ type: 'object', anyOf: [object({ a: number }), mapOf(string)] });
    expect(portable.additionalProperties).to.deep.equal(string);
  });

  it('cuts what is nested too deeply for the stack', () => {
    let [schema, value]: unknown[] = [string, 1];
    for (let level = 0; level < 20_000; level++) [schema, value] = [object({ a: schema }), [value]];
    const portable = convert(object({ a: schema, b: { default: value }, c: { enum: [value] } }));
    expect(JSON.stringify(portable).length).to.be.below(5000);
  });

  it('leaves out a tool with too many subschemas, and says so', () => {
    const tool = fakeTool('wide', {
      inputSchema: { type: 'object', anyOf: Array(10_001).fill({}) },
    });
    const warnings = [];
    tieToServer(tool.connection, { warn: (message) => warnings.push(message) });
    expect(through(portableSchemas(), tool)).to.deep.equal([]);
    expect(warnings.join()).to.include('more than 10000 subschemas');
  });

  it('inlines references, also in anyOf and with escapes', () => {
    const $defs = { X: { ...string, description: 'old' }, 'a/b<c>': number };
    const anyOf = [{ $ref: '#/$defs/X', description: 'new' }, { $ref: '#/$defs/a~1b%3Cc%3E' }];
    expect(field({ anyOf }, { $defs })).to.deep.equal({
      anyOf: [{ ...string, description: 'new' }, number],
    });
  });

  it('does not take the names of properties for keywords', () => {
    const names = ['definitions', 'const', 'type', 'additionalProperties', '__proto__'];
    const schema = object(Object.fromEntries(names.map((name) => [name, string])));
    expect(Object.keys(convert(schema).properties)).to.deep.equal(names);
  });

  it('unrolls a recursive schema, then says that it goes on', () => {
    const Tree = z.object({
      name: z.string(),
      get children() {
        return z.array(Tree);
      },
    });
    const child = convert(z.toJSONSchema(Tree)).properties.children.items;
    expect(child.properties.name).to.deep.equal(string);
    expect(child.properties.children.items).to.deep.equal(
      mapOf(true, { description: 'Recursive: the same form as further out.' }),
    );
  });

  it('makes one object of a union at the root, and describes its forms', () => {
    const oneOf = [
      object({ kind: { const: 'dot' } }, { required: ['kind'] }),
      object({ kind: { const: 'disc' }, r: number }, { required: ['kind', 'r'] }),
    ];
    const kind = { anyOf: ['dot', 'disc'].map((name) => ({ ...string, enum: [name] })) };
    const description = '(must fit: { kind: "dot" } | { kind: "disc", r: number })';
    expect(convert({ type: 'object', oneOf })).to.deep.equal(
      object({ kind, r: number }, { required: ['kind'], description }),
    );
  });

  it('bounds definitions that double at each level', () => {
    const $defs = {};
    for (let level = 0; level < 60; level++) {
      const next = { $ref: `#/$defs/${level + 1}` };
      $defs[level] = object({ left: next, right: next }, { description: 'x'.repeat(100) });
    }
    const portable = field({ $ref: '#/$defs/0' }, { $defs });
    expect(JSON.stringify(portable).length).to.be.below(80_000);
    expect(portable).to.have.nested.property('properties.left.properties.right.properties.left');
  });

  it('inlines a large definition that is used once', () => {
    const properties = Object.fromEntries(
      Array.from({ length: 3000 }, (_, n) => [`p${n}`, string]),
    );
    const portable = convert({ $ref: '#/$defs/Big', $defs: { Big: object(properties) } });
    expect(Object.keys(portable.properties)).to.have.length(3000);
  });

  it('gives arguments with unfit names an alias, and calls with the real ones', async () => {
    const inputSchema = object(
      { $top: number, _top: number, 城市: string },
      { required: ['城市'] },
    );
    const server = fakeTool('t', { inputSchema });
    const [tool] = through(portableSchemas(), server);
    const { properties, required } = tool.definition.inputSchema;
    const [top, , city] = Object.keys(properties);
    expectPortable(tool.definition.inputSchema);
    expect(required).to.deep.equal([city]);
    expect(properties[city].description).to.equal('(stands for: 城市)');
    await resultOf(tool.invoke({ [top]: 1, _top: 2, [city]: '青岛' }));
    expect(server.calls[0].args).to.deep.equal({ $top: 1, _top: 2, 城市: '青岛' });
  });

  it('leaves out, with one warning, only a tool that cannot be converted', () => {
    const endless = object({});
    endless.properties.self = endless;
    const [bad, good] = [fakeTool('bad', { inputSchema: endless }), fakeTool('good')];
    const warnings = [];
    tieToServer(bad.connection, { warn: (message) => warnings.push(message) });
    marbles(({ cold, expectObservable }) => {
      const names$ = cold('a-b|', { a: [bad, good], b: [bad, good] }).pipe(
        portableSchemas(),
        map((tools) => tools.map(({ name }) => name)),
      );
      expectObservable(names$).toBe('a--|', { a: ['good'] });
    });
    expect(warnings).to.have.length(1);
    expect(warnings[0]).to.include('"bad"');
  });

  it('makes any jumble of keywords portable for good, and leaves the original untouched', () => {
    const { schema } = fc.letrec((tie) => {
      const part = fc.oneof({ maxDepth: 3 }, fc.jsonValue({ maxDepth: 1 }), tie('schema'));
      const [parts, key] = [fc.array(part, { maxLength: 2 }), fc.constantFrom('a', 'b', '$c')];
      const type = fc.constantFrom('object', 'array', 'string', 'integer', 'null', 'any');
      const keywords = {
        type: fc.oneof(type, fc.array(type, { maxLength: 3 })),
        $ref: fc.constantFrom('#', '#/properties/a', '#/anyOf/0', '#/%', '#/constructor', 7),
        properties: fc.dictionary(key, part, { maxKeys: 2 }),
        required: fc.subarray(['a', 'b', '$c']),
        enum: fc.subarray(['x', '', 1, null]),
        items: fc.oneof(part, parts),
        minimum: fc.constantFrom(1, 'x'),
        ...{ additionalProperties: part, anyOf: parts, oneOf: parts, allOf: parts },
      };
      const entries = Object.entries(keywords).map(([k, value]) => fc.tuple(fc.constant(k), value));
      return { schema: fc.array(fc.oneof(...entries), { maxLength: 5 }).map(Object.fromEntries) };
    });
    const law = fc.property(schema, (original) => {
      const before = JSON.stringify(original);
      const portable = convert(original);
      expect(convert(portable)).to.deep.equal(portable);
      expect(JSON.stringify(original)).to.equal(before);
    });
    fc.assert(law, { seed: 6, numRuns: 300 });
  });

  it('allows every value that a generated schema allows', () => {
    const leaf = fc.oneof(
      fc.string().map((text) => [z.literal(text), text]),
      fc.nat().map((n) => [z.int().gt(-1), n]),
      fc.constantFrom([z.email(), 'a@example.com'], [z.literal([1, 'x']), 1], [z.any(), {}]),
    );
    const { pair } = fc.letrec((tie) => ({
      pair: fc.oneof(
        { maxDepth: 4 },
        leaf,
        fc
          .tuple(tie('pair'), tie('pair'))
          .chain(([[A, a], [B, b]]) =>
            fc.constantFrom(
              [z.object({ a: A, b: B.optional(), again: A }), { a, again: a }],
              [z.union([A, B]), b],
              [z.tuple([A, B]), [a, b]],
              [z.array(A), [a, a]],
              [z.record(z.string(), A), { key: a }],
              [A.nullable(), null],
            ),
          ),
      ),
    }));
    const law = fc.property(pair, pair, ([A, a], [B, b]) => {
      const Root = z.union([z.object({ x: A }), z.object({ x: B, y: A })]);
      const portable = convert(z.toJSONSchema(Root, { reused: 'ref' }));
      expect(checkValue(portable, { x: a }, 'arguments').mismatch).to.equal(undefined);
      expect(checkValue(portable, { x: b, y: a }, 'arguments').mismatch).to.equal(undefined);
    });
    fc.assert(law, { seed: 6, numRuns: 60 });
  });
});
