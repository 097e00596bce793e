import { expect } from 'chai';
import { asyncScheduler, NEVER, of, Subscription } from 'rxjs';
import { Secrets } from '../../src/model/secrets.js';
import { Faults } from '../../src/session/faults.js';
import { fingerprinter } from '../../src/session/users/identity.js';
import {
  MAX_USER_SESSIONS,
  USER_IDLE_MS,
  UserSessions,
} from '../../src/session/users/userSessions.js';
import { marbles } from '../support/marbles.js';
import { at } from '../support/virtual.js';

/** A table whose sessions open at once, and log their end. */
function table() {
  const ended = [];
  const users = new UserSessions({
    host: { answers: {} },
    faults: new Faults('s', new Secrets([])),
    requestTimeoutMs: 1000,
    open: (_host, { credential }, life) => {
      life.add(() => ended.push(`${asyncScheduler.now()} ${credential}`));
      return of({ lost$: NEVER });
    },
  });
  const begin = (key) => {
    const life = new Subscription();
    users.hold({ key: String(key), steady: {} }, {}, life);
    return life;
  };
  return { users, ended, begin };
}

describe("the table of users' sessions", () => {
  it('ends a session that has had no request for a while, and none that has one', () => {
    const { ended, begin } = table();
    marbles(() => {
      begin('ada').unsubscribe();
      begin('bob');
      at(5, () => begin('ada').unsubscribe());
    });
    expect(ended).to.deep.equal([`${USER_IDLE_MS + 5} ada`]);
  });

  it('ends the longest idle to make room, and refuses a user if all are busy', () => {
    const { users, ended, begin } = table();
    marbles(() => {
      const requests = Array.from({ length: MAX_USER_SESSIONS }, (_, user) => begin(user));
      expect(() => begin('late'))
        .to.throw()
        .with.property('code', 'overloaded');
      for (const user of [7, 3]) requests[user].unsubscribe();
      begin('late');
      expect(ended).to.deep.equal(['0 7']);
      users.close();
    });
    expect(ended).to.have.length(MAX_USER_SESSIONS + 1);
  });

  it('takes two contexts for one only if their data is equal', () => {
    const print = fingerprinter();
    const loop = {};
    loop.self = loop;
    expect(print({ a: 1, b: [2n] })).to.equal(print({ b: [2n], a: 1 }));
    const others = [{ a: 1 }, { a: '1' }, { a: new Map() }, { a: new Map() }, { a: () => 1 }, loop];
    expect(new Set(others.map(print)).size).to.equal(others.length);
  });
});
