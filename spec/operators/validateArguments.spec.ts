import { expect } from 'chai';
import { validateArguments } from '../../src/index.js';
import { fakeTool, textResult } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { briefly, errorOf, resultOf, through } from './policyKit.js';

const inputSchema = Object.freeze({
  type: 'object',
  properties: { city: { type: 'string' }, days: { $ref: '#/$defs/days' } },
  required: ['city'],
  additionalProperties: false,
  $defs: { days: { type: 'integer', maximum: 7 } },
});

describe('validateArguments', () => {
  it('sends a call that fits and fails one that does not, both at once', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const server$ = cold('--(r|)', { r: textResult('r') });
      const [tool] = through(
        validateArguments(),
        fakeTool('t', { inputSchema, run: () => server$ }),
      );

      expectObservable(briefly(tool.invoke({ city: 'Oslo' }))).toBe('--(r|)');
      expectObservable(briefly(tool.invoke())).toBe('#', {}, 'invalid-arguments');
      expectSubscriptions(server$.subscriptions).toBe('^-!');
    });
  });

  it('names the tool, the place and the rule', async () => {
    const [tool] = through(validateArguments(), fakeTool('forecast', { inputSchema }));
    const error = await errorOf(tool.invoke({ city: 'Oslo', days: 9 }));
    expect(error.connection).to.equal('fake');
    expect(error.message).to.match(/"forecast".*#\/days: 9 is greater than 7/);
  });

  it('judges the arguments as the server would get them', async () => {
    const server = fakeTool('t', { inputSchema });
    const args = { city: new Date(0), days: undefined, other: undefined };
    await resultOf(through(validateArguments(), server)[0].invoke(args));
    expect(server.calls[0].args).to.equal(args);
  });

  it('refuses arguments that are not JSON', async () => {
    const [tool] = through(validateArguments(), fakeTool('t'));
    const error = await errorOf(tool.invoke({ n: NaN }));
    expect(error.code).to.equal('invalid-arguments');
    expect(error.message).to.include('not JSON');
  });

  it('fails only the calls of a tool whose schema is unusable', async () => {
    const dangling = { type: 'object', properties: { a: { $ref: '#/nowhere' } } };
    const server = fakeTool('bad', { inputSchema: dangling });
    const [bad, good] = through(validateArguments(), server, fakeTool('good'));
    expect((await errorOf(bad.invoke({ a: 1 }))).code).to.equal('protocol');
    expect(server.calls).to.deep.equal([]);
    expect(await resultOf(good.invoke())).to.deep.equal(textResult('good').result);
  });

  it('fails with protocol only the calls to which an unusable rule matters', async () => {
    const properties = { a: { pattern: '(?P<x>a)' }, b: { type: 'string', nullable: true } };
    const server = fakeTool('t', { inputSchema: { type: 'object', properties } });
    const [tool] = through(validateArguments(), server);
    const error = await errorOf(tool.invoke({ a: 'a' }));
    expect(error.code).to.equal('protocol');
    expect(error.message).to.include('pattern "(?P<x>a)"');
    await resultOf(tool.invoke({ b: null }));
    expect(server.calls).to.have.length(1);
  });
});
