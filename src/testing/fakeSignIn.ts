import { defer, EMPTY, of } from 'rxjs';
import { Fault } from '../model/fault.js';
import type { Connector } from '../model/session.js';

const AUTHORIZATION_URL = 'https://fake.example/authorize?state=fake';

/** Who is signed in at a fake that demands it. All its clients share that, as replicas share a storage. */
export class FakeSignIn {
  /** The present sign-in, if there is one. */
  id: string | undefined;
  #count = 0;

  readonly auth: NonNullable<Connector['auth']> = {
    begin: () =>
      of(
        this.id === undefined
          ? { authorizationUrl: AUTHORIZATION_URL, state: 'fake', expiresAt: Infinity }
          : undefined,
      ),
    finish: () => defer(() => of((this.id = `sign-in ${++this.#count}`))),
    signOut: () =>
      defer(() => {
        const wasSignedIn = this.id !== undefined;
        this.id = undefined;
        return of(wasSignedIn);
      }),
    mayProceed: () => defer(() => of(this.id !== undefined)),
    signInId$: EMPTY,
  };

  /** Throws unless somebody is signed in. */
  check(connection: string): void {
    if (this.id !== undefined) return;
    const details = { permanent: true, authorizationUrl: AUTHORIZATION_URL };
    throw new Fault(connection, 'unauthorized', 'needs a sign-in.', details);
  }
}
