import { catchError, merge, NEVER, of, Subject, Subscription } from 'rxjs';
import { Lease } from '../../src/connection/lease.js';
import { liveness } from '../../src/connection/liveness.js';
import { marbles } from '../support/marbles.js';
import { at } from '../support/virtual.js';

/** A fake server's link cannot go silent, so this stands in for a real one. */
function watch(ping$) {
  const givenUp = new Subject();
  const link = {
    count: 0,
    received: () => link.count,
    ping: () => ping$,
    giveUp: (why) => givenUp.error(why),
  };
  const lease = new Lease({ liveness: link }, { name: 's' }, new Subscription());
  return {
    link,
    lease,
    verdict$: merge(givenUp, liveness(lease, 4)).pipe(catchError(() => of('x'))),
  };
}

describe('liveness', () => {
  it('pings after a silence, and gives the link up when no answer comes', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const ping$ = cold('-');
      const { verdict$ } = watch(ping$);
      expectObservable(verdict$).toBe('--------(x|)');
      expectSubscriptions(ping$.subscriptions).toBe('----^---!');
    });
  });

  it('does not ping a server that is talking, and keeps one that answers', () => {
    marbles(({ cold, expectObservable, expectSubscriptions }) => {
      const ping$ = cold('-(a|)');
      const { verdict$, link } = watch(ping$);
      at(2, () => link.count++);
      expectObservable(verdict$, '^--------------!').toBe('');
      expectSubscriptions(ping$.subscriptions).toBe(['--------^!', '-------------^!']);
    });
  });

  it('waits for the requests that a busy server already had, but not for later ones', () => {
    marbles(({ cold, expectObservable }) => {
      const { verdict$, lease } = watch(NEVER);
      lease.keepOpenFor(() => cold('30ms |')).subscribe();
      at(10, () => lease.keepOpenFor(() => NEVER).subscribe());
      expectObservable(verdict$).toBe('34ms (x|)');
    });
  });

  it('pings at once when a request has timed out or broken off', () => {
    marbles(({ cold, expectObservable }) => {
      const { verdict$, lease } = watch(cold('-#'));
      at(1, () => lease.pingRequests$.next());
      expectObservable(verdict$).toBe('--(x|)');
    });
  });
});
