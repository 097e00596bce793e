import { expect } from 'chai';
import { webStorage } from '../../src/storage/index.js';

describe('webStorage', () => {
  beforeEach(() => (globalThis.window = new EventTarget()));
  afterEach(() => delete globalThis.window);

  it('tells a watcher of changes in this tab and in others', () => {
    const area = { getItem() {}, setItem() {}, removeItem() {} };
    const elsewhere = (key) => window.dispatchEvent(Object.assign(new Event('storage'), { key }));
    let calls = 0;
    const stop = webStorage(area).watch('key', () => calls++);
    const change = (key) => {
      webStorage(area).set(key, '');
      webStorage(area).delete(key);
      elsewhere(key);
    };
    change('key');
    change('other');
    elsewhere(null);
    stop();
    change('key');
    expect(calls).to.equal(4);
  });
});
