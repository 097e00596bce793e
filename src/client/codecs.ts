import * as t from 'io-ts';
import { isRecord } from '../core/values.js';

/** A codec from a test. Its name completes "expected …". */
export function leaf(name: string, is: (value: unknown) => boolean): t.Mixed {
  return new t.Type<unknown>(
    name,
    (value): value is unknown => is(value),
    (value, context) => (is(value) ? t.success(value) : t.failure(value, context)),
    t.identity,
  );
}

/** A codec that picks another by the value, so that an error speaks of one form and not of every one. */
export function choice(name: string, pick: (value: unknown) => t.Mixed | undefined): t.Mixed {
  return new t.Type<unknown>(
    name,
    (value): value is unknown => pick(value)?.is(value) ?? false,
    (value, context) => pick(value)?.validate(value, context) ?? t.failure(value, context),
    t.identity,
  );
}

/** A codec with further rules. Each gives a problem, about one key or about the whole. */
export function ruled(
  codec: t.Mixed,
  rules: (value: Record<string, unknown>) => [key: string, problem: string][],
): t.Mixed {
  const validate = (value: unknown, context: t.Context) => {
    const decoded = codec.validate(value, context);
    const errors = decoded._tag === 'Left' ? [...decoded.left] : [];
    for (const [key, message] of isRecord(value) ? rules(value) : []) {
      errors.push({ value: undefined, context: t.appendContext(context, key, t.never), message });
    }
    return errors.length > 0 ? t.failures(errors) : t.success(value);
  };
  return new t.Type<unknown>(
    codec.name,
    (value): value is unknown => validate(value, [])._tag === 'Right',
    validate,
    t.identity,
  );
}

/** An object whose keys are all optional. Any other key is a mistake. */
export function shape(props: t.Props): t.Mixed {
  const known = Object.keys(props);
  const bare = (key: string) => key.toLowerCase().replace(/[-_]|ms$/g, '');
  const unknown = (key: string): [string, string] => {
    const meant = known.find((name) => bare(name) === bare(key));
    return [
      key,
      meant
        ? `no such option; did you mean ${meant}?`
        : `no such option; expected one of ${known.join(', ')}`,
    ];
  };
  return ruled(t.partial(props, 'an object'), (value) =>
    value instanceof Promise
      ? [['', 'expected an object, not a promise; await it']]
      : Object.keys(value)
          .filter((key) => !known.includes(key) && value[key] !== undefined)
          .map(unknown),
  );
}

/** A list of one kind of item. */
export const listOf = (item: t.Mixed): t.Mixed => t.array(item, `a list, each item ${item.name}`);

/** A plain object with any keys. `t.record` would add more to a browser's bundle. */
export const mapOf = (value: t.Mixed): t.Mixed =>
  choice(`a plain object, each value ${value.name}`, (given) =>
    Object.prototype.toString.call(given) === '[object Object]'
      ? t.type(Object.fromEntries(Object.keys(given as object).map((key) => [key, value])))
      : undefined,
  );

/** One of some fixed texts. */
export const oneOf = (...texts: readonly string[]): t.Mixed =>
  leaf(texts.map((text) => `'${text}'`).join(' or '), (value) => texts.includes(value as string));

/** A number that passes a test. */
export const numberThat = (name: string, test: (value: number) => boolean): t.Mixed =>
  leaf(name, (value) => typeof value === 'number' && test(value));
