import { auth, type FetchLike, type OAuthClientProvider } from '@modelcontextprotocol/client';
import type { LinkHost } from '../link.js';

const SECRET_FIELDS = [
  'client_secret',
  'client_assertion',
  'assertion',
  'code',
  'code_verifier',
  'refresh_token',
];

/** The authorization server is down, and so has refused nothing. */
export class Outage extends Error {}

/** One run of the SDK's OAuth flow. Rejects with an {@link Outage}, or with why it did not end in tokens. */
export async function runFlow(
  provider: OAuthClientProvider,
  options: Parameters<typeof auth>[1],
  fetch: FetchLike,
  host: LinkHost,
): Promise<void> {
  let outage: Outage | undefined;
  const down = (cause?: unknown) =>
    (outage ??= new Outage('its authorization server is not answering.', { cause }));

  const fetchFn: FetchLike = async (url, init) => {
    // An error's description may quote the request.
    const form = new URLSearchParams(init?.body instanceof URLSearchParams ? init.body : '');
    for (const field of SECRET_FIELDS) host.secrets.note('secret', form.get(field) ?? '');
    host.secrets.note('secret', new Headers(init?.headers).get('authorization') ?? '');
    const { status, headers, body } = await fetch(url, init).catch((cause: unknown) => {
      down(cause);
      throw cause;
    });
    if (status >= 500 || status === 429) down();
    // The SDK reads an error's body only from the global `Response`, which undici's is not.
    return new Response(body, { status: status || 400, headers: [...headers] });
  };

  const overrides: Record<string | symbol, unknown> = {
    sdkLogger: provider.sdkLogger ?? { warn: (message: unknown) => host.warn(String(message)) },
    // After a failed refresh the SDK turns to the user, who should not be asked because of an outage.
    saveCodeVerifier: (verifier: string) =>
      outage ? Promise.reject(outage) : provider.saveCodeVerifier(verifier),
  };
  const watched = new Proxy(provider, {
    get(target, key) {
      const value: unknown = overrides[key] ?? Reflect.get(target, key);
      return typeof value === 'function' ? (value.bind(target) as unknown) : value;
    },
  });

  host.secrets.note('secret', (await provider.clientInformation())?.client_secret ?? '');
  const outcome = await auth(watched, { ...options, fetchFn }).catch((error: unknown) => {
    throw outage ?? error;
  });
  if (outcome !== 'AUTHORIZED')
    throw new Error('the user has to sign in. Then pass the callback to finishAuth().');
}
