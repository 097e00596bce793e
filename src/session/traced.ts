import type { Link } from '../transports/link.js';
import type { LinkFactory } from '../transports/route.js';
import type { SessionSettings, TracedMessage } from './settings.js';

/** Makes links that show each message to the `trace` option, if there is one. */
export function traced(makeLink: LinkFactory, settings: SessionSettings): LinkFactory {
  const { name: connection, secrets, trace } = settings;
  if (!trace) return makeLink;
  return async (host) => {
    const show = (direction: TracedMessage['direction'], message: unknown) => {
      try {
        trace({ connection, direction, message: secrets.redactData(message) });
      } catch {
        host.warn('A message could not be traced.');
      }
    };
    const link = await makeLink({
      ...host,
      message(message, origin) {
        show('received', message);
        host.message(message, origin);
      },
    });
    const send: Link['send'] = link.send.bind(link);
    link.send = (message, extras) => {
      show('sent', message);
      return send(message, extras);
    };
    return link;
  };
}
