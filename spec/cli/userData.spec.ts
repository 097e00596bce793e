import { expect } from 'chai';
import { nameSignedInAt } from '../../src/cli/userData.js';

describe("the command's folder", () => {
  it('opens the names that version 1 has stored for a URL', async () => {
    const io = { env: { RXMCP_HOME: 'spec/fixtures/stored/signed-in-names-1' } };
    expect(await nameSignedInAt('https://shop.example/mcp', io)).to.equal('shop');
    expect(await nameSignedInAt('https://other.example/mcp', io)).to.equal(undefined);
  });
});
