import { either } from 'fp-ts';
import type { Decoder, Errors } from 'io-ts';
import { describeErrors } from '../data/decoding.js';
import { McpClientError } from '../model/errors.js';

const MAX_SHOWN = 20;

/** Gives the value, or throws one `config` error that names each wrong path and what was expected there, and quotes no value. */
export function check<A>(codec: Decoder<unknown, A>, value: unknown, path = ''): A {
  const refuse = (errors: Errors): never => {
    const problems = describeErrors(errors, path);
    const more = problems.length > MAX_SHOWN ? [`and ${problems.length - MAX_SHOWN} more`] : [];
    const lines = ['Invalid options:', ...problems.slice(0, MAX_SHOWN), ...more];
    throw new McpClientError('config', lines.join('\n  '));
  };
  return either.getOrElseW(refuse)(codec.decode(value));
}
