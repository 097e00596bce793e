import { catchError, filter, forkJoin, map, merge, of, take, type Observable } from 'rxjs';
import { Fault } from '../model/fault.js';
import type { Caller } from '../model/session.js';
import { isRecord } from '../data/values.js';
import type { Channel } from './channel.js';
import type { Fields } from './fields.js';
import { answer } from './questions.js';

const MAX_VISITS = 10;

/** The questions in an error -32042, if it has any that a handler can take. */
export function visitsIn({ host }: Channel, refusal: Fault): Fields[] {
  const elicitations = Fault.traitsOf(refusal).visits;
  const isVisit = (each: unknown) => isRecord(each) && typeof each.elicitationId === 'string';
  const isSound = Array.isArray(elicitations) && elicitations.every(isVisit);
  const fits = isSound && elicitations.length <= MAX_VISITS && host.answers.elicitation;
  return fits ? (elicitations as Fields[]) : [];
}

/**
 * Sends the user to the URLs of an error -32042. Once the server has called each visit complete, it
 * fails with that error marked as not run; if the user declines, with the error as it is.
 */
export function visitUrls(
  channel: Channel,
  refusal: Fault,
  visits: readonly Fields[],
  caller: Caller,
): Observable<never> {
  const { inbox } = channel;
  const late = refusal.with({}, 'protocol', ' It did not report the visit as complete in time.');
  const visit = (params: Fields) => {
    const complete$ = inbox.notifications.pipe(
      filter(({ method }) => method === 'notifications/elicitation/complete'),
      filter((notice) => notice.params.elicitationId === params.elicitationId),
    );
    const question = { method: 'elicitation/create', params: { ...params, mode: 'url' } };
    const declined$ = answer(channel, question, caller).pipe(
      catchError(() => of({})),
      filter((given) => (given as Fields).action !== 'accept'),
    );
    // No word of completion can come in a session that is lost.
    const failed$ = merge(inbox.lost.pipe(catchError(() => of(undefined))), declined$).pipe(
      map(() => {
        throw refusal;
      }),
    );
    return merge(complete$, failed$).pipe(take(1));
  };
  return forkJoin(visits.map(visit)).pipe(
    caller.onTimeoutFailWith(late),
    map(() => {
      throw refusal.with({ notRun: true, once: 'visit' });
    }),
  );
}
