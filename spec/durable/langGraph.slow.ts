import { expect } from 'chai';
import { cleanUp, scratchFile } from '../support/servers.js';
import { newShop, runScript } from './processes.js';

describe("LangGraph's ToolNode and LangChain's createAgent", () => {
  afterEach(cleanUp);

  it('pause on an approval and on an elicitation, and go on in a new process each time', async () => {
    const shop = await newShop();
    const given = { folder: scratchFile('data'), connection: shop.connections.modern };
    const step = (resume?) => runScript('graphStep.ts', JSON.stringify({ ...given, resume }));

    expect(await step()).to.deep.equal({ node: 'approval', agent: 'approval' });
    expect(shop.ledger.size).to.equal(0);
    expect(await step(true)).to.deep.equal({ node: 'Buy at 100?', agent: 'Buy at 100?' });
    shop.price = 900;
    const ended = await step({ action: 'accept', content: { by: 'ada' } });
    expect(ended).to.deep.equal({ node: 'node 100 ada', agent: 'agent 100 ada' });
    expect([...shop.ledger.values()].map(String)).to.deep.equal(['start,end', 'start,end']);
  });
});
