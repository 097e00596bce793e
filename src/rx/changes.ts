import { Observable } from 'rxjs';

// A subscriber may react to one change of a connection by asking for another. That one has to wait,
// or the other subscribers would see the two out of order. A call that it then makes waits for both.

const changes: (() => void)[] = [];
const followers: (() => void)[] = [];
let isBusy = false;

/** Makes a change of state: at once, or after those that are under way. */
export function change(make: () => void): void {
  changes.push(make);
  if (isBusy) return;
  isBusy = true;
  try {
    for (let next; (next = changes.shift() ?? followers.shift());) next();
  } finally {
    isBusy = false;
  }
}

const made$ = new Observable<never>(
  (subscriber) =>
    void (isBusy ? followers.push(() => subscriber.complete()) : subscriber.complete()),
);

/** While changes wait for their turn, gives a stream that completes once they are made. */
export function waitingChanges(): Observable<never> | undefined {
  return isBusy && changes.length > 0 ? made$ : undefined;
}
