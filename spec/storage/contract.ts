import { setTimeout as delay } from 'node:timers/promises';
import { expect } from 'chai';
import { BehaviorSubject, filter, firstValueFrom } from 'rxjs';
import { failure, onCleanUp } from '../support/servers.js';

/** Reads a key whenever `watch` says so, and at no other time. */
export function watched(storage, key) {
  const seen = new BehaviorSubject<unknown>('nothing yet');
  const stop = storage.watch(key, () =>
    Promise.resolve(storage.get(key)).then(
      (text) => seen.next(text),
      () => undefined,
    ),
  );
  onCleanUp(stop);
  const shows = (value) => firstValueFrom(seen.pipe(filter((text) => text === value)));
  return { seen, stop, shows };
}

/** `setUp` gives two storages, and a way to end the lock of "key" as if its holder had stalled. */
export function itFencesWrites(setUp) {
  it('changes nothing for a holder that has lost its lock, and leaves the lock to the next', async () => {
    const { twins, expire } = await setUp();
    const [stalled, next] = twins;
    await stalled.set('key', 'first');
    let holding, finish;
    await stalled.lock('key', async () => {
      await expire();
      await new Promise((held) => {
        holding = next.lock('key', async () => {
          await next.set('key', 'second');
          await new Promise((resolve) => held((finish = resolve)));
          await next.set('key', 'third');
        });
      });
      expect((await failure(stalled.set('key', 'late'))).code).to.equal('interrupted');
      expect((await failure(stalled.delete('key'))).code).to.equal('interrupted');
    });
    expect(await stalled.get('key')).to.equal('second');
    finish();
    await holding;
    await stalled.lock('key', async () => {
      expect(await stalled.get('key')).to.equal('third');
      await stalled.delete('key');
      await stalled.delete('key');
    });
    expect(await next.get('key')).to.equal(undefined);
  });
}

/** What every storage does. `twins` gives two storages on the same data, as two processes have. */
export function itIsAStorage(twins) {
  it('gets what was set, until it is deleted', async () => {
    const [one, other] = await twins();
    expect(await one.get('key')).to.equal(undefined);
    await one.delete('key');
    for (const value of ['Grüß dich 👋\r\n', '', 'x'.repeat(100_000)]) {
      await one.set('key', value);
      expect(await other.get('key')).to.equal(value);
    }
    await other.delete('key');
    expect(await one.get('key')).to.equal(undefined);
  });

  it('lets one holder of a lock work at a time', async () => {
    const storages = await twins();
    const increment = async (storage) => {
      const count = Number((await storage.get('count')) ?? 0) + 1;
      await delay(1);
      await storage.set('count', String(count));
      return count;
    };
    const counts = await Promise.all(
      [...storages, ...storages, ...storages].map((each) =>
        each.lock('count', () => increment(each)),
      ),
    );
    expect(counts).to.have.members([1, 2, 3, 4, 5, 6]);
  });

  it('tells watchers of each change, from the moment they watch until they stop', async () => {
    const [one, other] = await twins();
    for (const round of ['first', 'again']) {
      const [stays, leaves] = [watched(one, 'key'), watched(one, 'key')];
      await other.set('key', round);
      await Promise.all([stays.shows(round), leaves.shows(round)]);
      leaves.stop();
      await other.lock('key', async () => other.set('key', 'locked'));
      await stays.shows('locked');
      await one.delete('key');
      await stays.shows(undefined);
      expect(leaves.seen.value).to.equal(round);
      stays.stop();
    }
  });

  it('releases a lock whose work failed, and locks no other key', async () => {
    const [one, other] = await twins();
    const error = new Error('failed');
    expect(await failure(one.lock('a', () => Promise.reject(error)))).to.equal(error);
    expect(await other.lock('a', () => one.lock('b', async () => 'done'))).to.equal('done');
  });
}
