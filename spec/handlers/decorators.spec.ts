import { expect } from 'chai';
import {
  createAsyncClient,
  McpElicitation,
  McpLogging,
  McpProgress,
  McpPromptListChanged,
  McpResourceListChanged,
  McpSampling,
  McpToolListChanged,
} from '../../src/index.js';
import { fakeServer } from '../../src/testing/index.js';
import { marbles } from '../support/marbles.js';
import { CALL, now } from '../support/virtual.js';

class Base {
  heard = [];

  @McpLogging({ clients: 's' })
  log({ data }, { name }) {
    this.heard.push(`log ${name} ${data}`);
  }

  @McpSampling()
  sample() {
    return { model: 'base' };
  }

  @McpProgress()
  progress() {
    this.heard.push('base progress');
  }
}

class Service extends Base {
  @McpSampling()
  sample() {
    return { model: 'service' };
  }

  progress() {
    this.heard.push('progress');
  }

  @McpElicitation()
  elicit() {
    return { action: 'decline' };
  }

  @McpToolListChanged()
  @McpResourceListChanged()
  @McpPromptListChanged()
  changed(items) {
    this.heard.push(`${items.length} items`);
  }
}

function play(options, check = (_server) => undefined) {
  const service = new Service();
  marbles(({ cold }) => {
    const lists = (value) => cold('a--b', { a: { a: value }, b: { a: value, b: value } });
    const s = fakeServer({
      tools: lists(() => cold('-p(r|)', CALL)),
      resources: lists(''),
      prompts: lists(''),
      logs: cold('--x'),
    });
    createAsyncClient({ connections: { s }, handlers: [service], ...options })
      .callTool('a')
      .subscribe();
    check(s);
  });
  return service.heard;
}

describe('standard decorators', () => {
  it('register all seven kinds, inherited and overridden methods included', () => {
    const heard = play({}, (s) => {
      expect([now(s.sample({})), now(s.elicit({}))]).to.deep.equal([
        { model: 'service' },
        { action: 'decline' },
      ]);
    });
    expect(heard).to.deep.equal(['progress', 'log s x', '2 items', '2 items', '2 items']);
  });

  it('are ignored with annotationScanner: false', () => {
    expect(play({ annotationScanner: false })).to.deep.equal([]);
  });
});
