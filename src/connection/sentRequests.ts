import { Observable, type Subscriber } from 'rxjs';
import { Roster } from '../data/roster.js';
import { McpClientError } from '../model/errors.js';
import type { OpenRequest } from './openRequest.js';

interface Sent {
  readonly number: number;
  readonly request: OpenRequest;
  readonly isUsers: boolean;
}

/** An open question. It may be for any request up to a number, and so needs no list of them. */
interface Question {
  readonly concerns: (sent: Sent) => boolean;
  /** How many of those requests have not been cancelled. */
  uncancelled: number;
  readonly subscriber: Subscriber<never>;
}

/** The requests that a server has at this moment, and the questions that it has asked meanwhile. */
export class SentRequests {
  readonly #sent = new Roster<Sent>();
  readonly #questions = new Roster<Question>();
  #lastNumber = 0;

  /** The requests that users have made, oldest first. The connection's own are left out. */
  get ofUsers(): OpenRequest[] {
    return this.#sent.values().flatMap(({ request, isUsers }) => (isUsers ? request : []));
  }

  /** Notes that the server has a request. The function that it gives notes its end. */
  enter(request: OpenRequest, isUsers: boolean): (wasAnswered: boolean) => void {
    const sent = { number: ++this.#lastNumber, request, isUsers };
    this.#sent.set(sent.number, sent);
    return (wasAnswered) => {
      this.#sent.delete(sent.number);
      if (this.#questions.size === 0) return;
      const questions = this.#questions.values().filter(({ concerns }) => concerns(sent));
      for (const question of questions) {
        request.deadline.resume();
        if (wasAnswered || --question.uncancelled > 0) continue;
        const message = 'The request that this question is for was cancelled.';
        question.subscriber.error(new McpClientError('aborted', message));
      }
    };
  }

  /**
   * While subscribed, stops the deadline of a question's own request or, if that is not known, of all
   * that the server has at this moment. It errors when those have all been cancelled.
   */
  asking(own: OpenRequest | undefined): Observable<never> {
    return new Observable((subscriber) => {
      const upTo = this.#lastNumber;
      const concerns = ({ number, request }: Sent) =>
        number <= upTo && (own ?? request) === request;
      const concerned = () => this.#sent.values().filter(concerns);
      const question = { concerns, uncancelled: 0, subscriber };
      for (const { request } of concerned()) {
        request.deadline.pause();
        question.uncancelled++;
      }
      const leave = this.#questions.enter(question);
      return () => {
        leave();
        for (const { request } of concerned()) request.deadline.resume();
      };
    });
  }
}
