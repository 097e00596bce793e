import type { JsonSchemaType } from '@modelcontextprotocol/client';
import { CfWorkerJsonSchemaValidator } from '@modelcontextprotocol/client/validators/cf-worker';
import { memoize } from './memoize.js';

// This validator, unlike the SDK's Ajv, generates no code, prints nothing, and keeps no registry
// in which two servers' schemas with one `$id` could meet.
const validators = new CfWorkerJsonSchemaValidator();

// It annotates the schema that it is given, and ours are shared and may be frozen.
const compile = memoize((schema: object) =>
  validators.getValidator(structuredClone(schema) as JsonSchemaType),
);

/**
 * Says why `value` does not fit a JSON Schema, or gives `undefined` if it does.
 * The schema is compiled on first use. Throws if the schema itself is unusable.
 */
export function schemaMismatch(schema: object, value: unknown): string | undefined {
  return compile(schema)(value).errorMessage;
}
