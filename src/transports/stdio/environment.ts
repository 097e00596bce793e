import type { Secrets } from '../../model/secrets.js';
import { unescapeBytes } from '../../data/text.js';

/** What any program needs. The same as the SDK's own stdio transport passes on. */
const BASIC =
  process.platform === 'win32'
    ? `APPDATA COMSPEC HOMEDRIVE HOMEPATH LOCALAPPDATA PATH PATHEXT PROCESSOR_ARCHITECTURE PROGRAMDATA
       PROGRAMFILES PROGRAMFILES(X86) PROGRAMW6432 SYSTEMDRIVE SYSTEMROOT TEMP USERNAME USERPROFILE WINDIR`
    : 'HOME LOGNAME PATH SHELL TERM USER';

/** What `npx` and `uvx` need to start behind a company's proxy. */
const NETWORK = `HTTP_PROXY HTTPS_PROXY ALL_PROXY NO_PROXY http_proxy https_proxy all_proxy no_proxy
  NODE_EXTRA_CA_CERTS NODE_USE_ENV_PROXY NODE_USE_SYSTEM_CA SSL_CERT_FILE SSL_CERT_DIR
  REQUESTS_CA_BUNDLE CURL_CA_BUNDLE UV_NATIVE_TLS`;

/** A child's environment: the few variables that it inherits, and its own. */
export function childEnvironment(
  own: Readonly<Record<string, string | undefined>> = {},
  secrets: Secrets,
): NodeJS.ProcessEnv {
  // One of the entry's own must not lose to its inherited twin in the other case.
  const isReplaced = (name: string) =>
    (process.platform === 'win32' || /_proxy$/i.test(name)) &&
    Object.keys(own).some((key) => key.toUpperCase() === name.toUpperCase());
  const inherited = `${BASIC} ${NETWORK}`.split(/\s+/).flatMap((name) => {
    const value = process.env[name];
    // A value that starts so is a shell function.
    return value === undefined || value.startsWith('()') || isReplaced(name)
      ? []
      : [[name, value] as const];
  });
  for (const [, value] of inherited) {
    const [, password = ''] = /^(?:\w+:\/\/)?[^/:@]*:([^/]*)@/.exec(value) ?? [];
    for (const form of [password, unescapeBytes(password)]) secrets.note('password', form);
  }
  return { ...Object.fromEntries(inherited), ...own };
}
