/** Above the ports that Linux gives to outgoing connections. */
const FIRST_PORT = 61_000;
const LAST_PORT = 65_535;

function withPort(redirectUrl: string, port: string): string {
  const url = new URL(redirectUrl);
  url.port = port;
  return url.href;
}

/** Whether it is a loopback URL that leaves the port to `signIn`. */
const takesAnyPort = (redirectUrl: string) =>
  /^http:\/\/(?:localhost|127\.0\.0\.1|\[::1\])(?::0)?(?:[/?]|$)/.test(redirectUrl);

/** Whether a redirect URL is the wanted one, or that with the port filled in. */
export function fitsRedirect(given: string, wanted: string): boolean {
  if (given === wanted) return true;
  return (
    takesAnyPort(wanted) && URL.canParse(given) && withPort(given, '') === withPort(wanted, '')
  );
}

/**
 * The redirect URLs to register. Many servers compare the port too, so one is chosen now for `signIn`
 * to listen on. Otherwise it would have to register a second client.
 */
export function redirectsToRegister(redirectUrl: string): string[] {
  if (!takesAnyPort(redirectUrl)) return [redirectUrl];
  const port = FIRST_PORT + Math.floor(Math.random() * (LAST_PORT - FIRST_PORT + 1));
  return [redirectUrl, withPort(redirectUrl, String(port))];
}
