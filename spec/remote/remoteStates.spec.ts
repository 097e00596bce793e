import { expect } from 'chai';
import { map } from 'rxjs';
import { TestScheduler } from 'rxjs/testing';
import { remoteStates } from '../../src/remote/remoteStates.js';

describe("a remote store's link", () => {
  it('is offline after 45 s of silence, and is then tried again', () => {
    let requests = 0;
    const silent = () => (requests++, new Promise(() => undefined));
    new TestScheduler((actual, expected) => expect(actual).to.deep.equal(expected)).run(
      ({ expectObservable }) => {
        const link$ = remoteStates(silent).pipe(map(({ link }) => link));
        expectObservable(link$, '46s !').toBe('45s o', { o: 'offline' });
      },
    );
    expect(requests).to.equal(2);
  });
});
