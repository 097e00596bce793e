import { messageOf } from '../../model/errors.js';
import type { Fault } from '../../model/fault.js';
import { excerpt } from '../../data/text.js';
import type { LinkHost } from '../link.js';
import { networkCode, neverSent, NotSent, type HttpResponse } from './client.js';

const CERTIFICATE = /CERT|SELF_SIGNED|UNABLE_TO_(?:VERIFY|GET_ISSUER)|^ERR_(?:TLS|SSL)_/;

/** What to do about a failure of TLS, if it is one. */
export function certificateAdvice(code = ''): string | undefined {
  if (code === 'ERR_SSL_WRONG_VERSION_NUMBER') return 'It seems not to use TLS; check the scheme.';
  if (!CERTIFICATE.test(code)) return undefined;
  return "Check the server's certificate. A private CA goes in tls.ca, and a client's certificate in tls.cert.";
}

/**
 * The fault for a response that is not a success.
 *
 * @param where - The URL and its proxy, as an error may show them.
 * @param hadCredentials - Whether the request said who is asking.
 */
export function refusalFault(
  host: LinkHost,
  where: string,
  response: HttpResponse,
  body: string,
  hadCredentials: boolean,
): Fault {
  const { status } = response;
  const said = excerpt(host.secrets.redact(body.trim()).replace(/\s+/g, ' '));
  const what = `got HTTP ${status} from ${where}${said && ` (${said})`}.`;
  if (status === 401 || status === 403) {
    // Otherwise it may be a firewall's word on this one request.
    const challenged =
      response.header('www-authenticate') !== undefined || !(hadCredentials || said);
    const details = { status, permanent: true, challenged };
    return host.fault('unauthorized', `${what} Check its credentials.`, details);
  }
  if (status < 400) {
    const text = `${what} A redirect is followed only within the origin, and with its method; use the final URL.`;
    return host.fault('connect', text, { status });
  }
  if (status >= 500) return host.fault('interrupted', what, { status });
  return host.fault('protocol', status === 404 ? `${what} Check the URL.` : what, { status });
}

/** The fault for a request that got no response. It says whether the request provably never left. */
export function networkFault(host: LinkHost, where: string, error: unknown): Fault {
  const cause = error instanceof NotSent ? error.cause : error;
  const code = networkCode(cause);
  const why = `${where} (${code && /^E[A-Z_]+$/.test(code) ? code : messageOf(cause)})`;
  const advice = certificateAdvice(code);
  if (neverSent(error)) {
    const text = `cannot reach ${why}. ${advice ?? 'Check that the server is running.'}`;
    return host.fault('connect', text, { cause, notRun: true });
  }
  // A browser hides the reason, and so gives no code.
  const hint = code ? advice : 'Check that it is running and, for a browser, sends CORS headers.';
  return host.fault('interrupted', `got no answer from ${why}.${hint ? ` ${hint}` : ''}`, {
    cause,
  });
}
