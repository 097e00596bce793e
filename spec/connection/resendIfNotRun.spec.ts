import { Flight } from '../../src/connection/flight.js';
import { resendIfNotRun } from '../../src/connection/resendIfNotRun.js';
import { Fault } from '../../src/model/fault.js';
import { tap } from 'rxjs';
import { marbles } from '../support/marbles.js';

describe('resendIfNotRun', () => {
  const run = (traits, { isSent = true, retired = true }, expected, attempts) =>
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const fault = new Fault('s', 'connect', 'refused.', traits);
      const flight = new Flight({ name: 's', setup: { requestTimeoutMs: 1 } }, 'it');
      flight.lease = { retired };
      const request$ = cold('-#', {}, fault);
      const sent$ = request$.pipe(tap({ subscribe: () => flight.markSent(isSent) }));
      expectObservable(sent$.pipe(resendIfNotRun(flight)), '^ 159ms !').toBe(expected, {}, fault);
      expectSubscriptions(request$.subscriptions).toBe(attempts);
    });

  it('does not resend without proof', () => run({ status: 404 }, {}, '-#', '^!'));

  it('resends once for a forgotten session', () =>
    run({ notRun: true, once: 'session' }, {}, '--#', ['^!', '-^!']));

  it('backs off on a session that goes on refusing', () =>
    run({ notRun: true }, { retired: false }, '', ['^!', '51ms ^!', '152ms ^!']));

  it("passes on the connection's own failure", () =>
    run({ notRun: true }, { isSent: false }, '-#', '^!'));
});
