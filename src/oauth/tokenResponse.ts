import { isRecord } from '../data/values.js';

const TEMPORARY = /^(?:temporarily_unavailable|server_error|slow_down|too_many_|rate_?limit)/;
const ERROR_CODE = /^[a-z]+(?:_[a-z]+)+$/;

function parse(body: string): Record<string, unknown> {
  try {
    const value: unknown = JSON.parse(body);
    return isRecord(value) ? value : {};
  } catch {
    return {};
  }
}

/**
 * Whether a token endpoint's answer is an OAuth error that stands. GitHub and Slack send theirs with
 * status 200, and Auth0 with 403. A gateway's `{ "error": "Forbidden" }` is none.
 */
export function isRefusal(status: number, body: string): boolean {
  const { error } = parse(body);
  if (typeof error !== 'string' || TEMPORARY.test(error)) return false;
  return status === 400 || ([200, 401, 403].includes(status) && ERROR_CODE.test(error));
}

/**
 * A body with tokens in the form that the SDK takes, or nothing if it has no token. The old refresh
 * token may be spent by now, so no flaw of form is a reason to drop the new one.
 */
export function tidyTokens(body: string): string | undefined {
  const fields = parse(body);
  if (typeof fields.access_token !== 'string' || fields.access_token === '') return undefined;
  // Serializers write an absent field as null or as empty text.
  const text = (value: unknown) => (typeof value === 'string' && value !== '' ? value : undefined);
  return JSON.stringify({
    access_token: fields.access_token,
    token_type: text(fields.token_type) ?? 'Bearer',
    refresh_token: text(fields.refresh_token),
    id_token: text(fields.id_token),
    scope: text(Array.isArray(fields.scope) ? fields.scope.join(' ') : fields.scope),
    expires_in: Number(fields.expires_in) || undefined,
  });
}
