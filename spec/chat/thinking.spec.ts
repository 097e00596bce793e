import { expect } from 'chai';
import fc from 'fast-check';
import { createChatClient } from 'rxmcp/chat';
import { scriptedModel } from 'rxmcp/testing';
import { collect, cut, joined } from './support.js';

describe('<think> blocks', () => {
  for (const [what, reply, reasoning, text] of [
    ['a block that opens the reply', '<think>a < b</think>\n\nYes.', 'a < b', 'Yes.'],
    ['an empty block', '\n<think>\n\n</think>\n\n  indented', '\n\n', '  indented'],
    ['a block that never ends', '<think>hmm</thi', 'hmm</thi', ''],
    [
      'a tag later in the text',
      'Qwen writes <think>x</think>.',
      '',
      'Qwen writes <think>x</think>.',
    ],
    ['text that starts like the tag', '<thing>', '', '<thing>'],
    ['a reply that ends within the tag', '<thi', '', '<thi'],
  ]) {
    it(`reads ${what}, however it is cut into deltas`, () => {
      const law = fc.asyncProperty(fc.array(fc.nat(), { maxLength: 20 }), async (positions) => {
        const model = scriptedModel([cut(reply, positions)]);
        const events = await collect(createChatClient({ model }).stream('Hi'));

        expect([joined(events, 'reasoning'), joined(events)]).to.eql([reasoning, text]);
        expect(events.at(-1).messages.at(-1).content).to.equal(text);
      });
      return fc.assert(law, { seed: 6, numRuns: 40 });
    });
  }
});
