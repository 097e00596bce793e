import { EventEmitter } from 'node:events';
import { expect } from 'chai';
import Keyv from 'keyv';
import { firstValueFrom, of, Subject } from 'rxjs';
import { lockOf, writeStored } from '../../src/model/storage.js';
import { singleProcess } from '../../src/storage/index.js';
import { marbles } from '../support/marbles.js';
import { cleanUp, failure } from '../support/servers.js';
import { itIsAStorage } from './contract.js';

const down = () => Promise.reject(new Error('down'));
const plain = (methods = {}) => ({ get() {}, set() {}, delete() {}, clear() {}, ...methods });

describe('singleProcess', () => {
  afterEach(cleanUp);

  for (const make of [() => new Map(), () => new Keyv()]) {
    describe(`of a ${make().constructor.name}`, () =>
      itIsAStorage(() => {
        const inner = make();
        return [singleProcess(inner), singleProcess(inner)];
      }));
  }

  it('shows the outage that a Keyv hides, and leaves the Keyv as it is', async () => {
    const emitting = new EventEmitter();
    const emit = async () => void emitting.emit('error', new Error('down'));
    const stores = [
      plain({ get: down, set: down, delete: down }),
      Object.assign(emitting, plain({ get: emit, set: emit, delete: emit })),
    ];
    for (const store of stores) {
      const keyv = new Keyv({ store });
      for (const method of ['get', 'set', 'delete'])
        expect((await failure(singleProcess(keyv)[method]('key', ''))).message).to.equal('down');
      expect(await keyv.get('key')).to.equal(undefined);
    }
  });

  it('refuses what is no storage', () => {
    expect(() => singleProcess({})).to.throw('needs a storage with get, set and delete');
  });
});

describe('lockOf', () => {
  it('names the caller and the way out, for a storage without a lock', () => {
    expect(() => lockOf('oauth', plain())).to.throw(/^oauth needs .*singleProcess\(storage\)/);
  });

  it('takes turns in virtual time, and lets begun work end', () => {
    marbles(({ cold, expectObservable }) => {
      const map = new Map();
      const [one, other] = [lockOf('a', map), lockOf('b', singleProcess(map))];
      const work = () => cold('--(x|)');
      expectObservable(one('key', work), '^!').toBe('');
      expectObservable(one('key', work), '^!').toBe('');
      expectObservable(other('key', () => cold('-#'))).toBe('---#');
      expectObservable(other('key', work)).toBe('-----(x|)');
      expectObservable(one('free', () => 'x')).toBe('(x|)');
    });
  });

  it('works through a long queue', () => {
    const [lock, first] = [lockOf('a', new Map()), new Subject()];
    let ran = 0;
    lock('key', () => first).subscribe();
    for (let turn = 0; turn < 10_000; turn++) lock('key', () => of(ran++)).subscribe();
    first.next(0);
    first.complete();
    expect(ran).to.equal(10_000);
  });
});

describe('writeStored', () => {
  const write = (storage, text) => firstValueFrom(writeStored(storage, 'key', text));

  it('fails on false, except for the deletion of a key that is not there', async () => {
    const refusing = plain({ get: () => 'old', set: async () => false, delete: () => false });
    for (const text of ['new', '', undefined])
      expect((await failure(write(refusing, text))).message).to.include('refused');
    await write(new Map(), undefined);
  });
});
