import { expect } from 'chai';
import { forModel } from '../../src/adapters/bridge.js';
import { imagesIn } from '../../src/forModels/images.js';

const image = (mimeType, data = 'AAAA') => ({ type: 'image', mimeType, data });
const typesOf = (images) => images.map(({ mimeType }) => mimeType);

describe('imagesIn', () => {
  it('goes by the bytes where they are not of the stated type', () => {
    const labelledPng = (start) => image('image/png', btoa(`${start}................`));
    const content = ['\xff\xd8\xff\xe0', 'RIFF....WEBP', 'GIF89a', '<svg', '%PDF'].map(labelledPng);
    expect(typesOf(imagesIn(content))).to.deep.equal(['image/jpeg', 'image/webp']);
  });

  it('spells types as providers want them, for chats and adapters alike', () => {
    const content = [image('image/jpg'), image('IMAGE/PNG'), image('image/webp; q=1')];
    const types = ['image/jpeg', 'image/png', 'image/webp'];

    expect(typesOf(imagesIn(content))).to.eql(types);
    expect(typesOf(forModel({ content }, {}).images)).to.eql(types);
  });

  it('leaves out an empty image and other types, but GIF for the adapters', () => {
    const blob = { type: 'resource', resource: { uri: 'file:///a', blob: 'AAAA' } };
    const content = [image('image/png', ''), image('image/svg+xml'), blob, image('image/gif')];

    expect(imagesIn(content)).to.eql([]);
    expect(typesOf(forModel({ content }, {}).images)).to.eql(['image/gif']);
  });
});
