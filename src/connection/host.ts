import { map, take } from 'rxjs';
import { LOG_LEVELS } from '../model/logLevels.js';
import type { SessionHost } from '../model/session.js';
import { askHandler } from './askHandler.js';
import type { Connection } from './connection.js';
import type { Setup } from './setup.js';
import type { Lease } from './lease.js';

/**
 * The connection, as one session sees it.
 *
 * @param lease - Gives that session, once it is open.
 */
export function sessionHost(
  connection: Connection,
  setup: Setup,
  lease?: () => Lease | undefined,
): SessionHost {
  const { name, emit, warn } = connection;
  const { clientInfo, capabilities, sampling, elicitation, roots$ } = setup;
  return {
    name,
    clientInfo,
    capabilities,
    answers: {
      sampling:
        sampling &&
        ((params, place) =>
          askHandler(connection, 'sampling', { among: lease?.(), ...place }, (...rest) =>
            sampling(params, ...rest),
          )),
      elicitation:
        elicitation &&
        ((params, place) =>
          askHandler(connection, 'elicitation', { among: lease?.(), ...place }, (...rest) =>
            elicitation(params, ...rest),
          )),
      roots:
        roots$ &&
        (() =>
          connection.roots.list$.pipe(
            take(1),
            map((roots) => ({ roots: [...roots] })),
          )),
    },
    log: (event) => {
      // Not every server heeds the level that it is given.
      const least = connection.logLevel;
      if (!least || LOG_LEVELS.indexOf(event.level) >= LOG_LEVELS.indexOf(least)) emit(event);
    },
    stderr: (text) => emit({ type: 'stderr', connection: name, text }),
    warn,
    warnOnce: (message) => connection.warnOnce(message),
  };
}
