import { either } from 'fp-ts';
import * as t from 'io-ts';
import { isRecord } from './values.js';

/** A codec that only checks: what it accepts, it gives back as an `A`. */
export type Check<A> = t.Type<A, unknown>;

/** A check for each key of `T`. The compiler refuses one that lacks a key, has one more, or checks for another type. */
export type ChecksOf<T> = { readonly [K in keyof T]-?: Check<Exclude<T[K], undefined>> };

/** A problem with one key of an object, or under the key `''` with the whole. */
export type Problem = readonly [key: string, problem: string];

/** A codec from its way to validate. Its name completes "expected …". */
export function codec<A>(name: string, validate: t.Validate<unknown, A>): Check<A> {
  const is = (value: unknown): value is A => either.isRight(validate(value, []));
  return new t.Type<A, unknown>(name, is, validate, t.identity);
}

/** A codec from a test. */
export function leaf<A>(name: string, test: (value: unknown) => boolean): Check<A> {
  return codec(name, (value, context) =>
    test(value) ? t.success(value as A) : t.failure(value, context),
  );
}

/** A codec that picks another by the value, so that an error speaks of one form and not of every one. */
export function choice<A>(name: string, pick: (value: unknown) => t.Decoder<unknown, A> | false) {
  return codec<A>(name, (value, context) => {
    const picked = pick(value);
    return picked ? picked.validate(value, context) : t.failure(value, context);
  });
}

/** A codec with further rules. Their problems are reported along with its own. */
export function ruled<A>(
  base: t.Decoder<unknown, A>,
  rules: (value: Record<string, unknown>) => readonly Problem[],
): Check<A> {
  return codec(base.name, (value, context) => {
    const broken = (isRecord(value) ? rules(value) : []).map(([key, message]) => ({
      value: undefined,
      context: t.appendContext(context, key, t.never),
      message,
    }));
    const decoded = base.validate(value, context);
    if (broken.length === 0) return decoded;
    const own = either.match<t.Errors, A, t.Errors>(t.identity, () => [])(decoded);
    return t.failures([...own, ...broken]);
  });
}

/** An object whose keys are all optional. Any other key is a mistake. */
export function shape<T>(props: ChecksOf<T>): Check<Partial<T>> {
  const known = Object.keys(props);
  const bare = (key: string) => key.toLowerCase().replace(/[-_]|ms$/g, '');
  const unknown = (key: string): Problem => {
    const meant = known.find((name) => bare(name) === bare(key));
    const advice = meant ? `did you mean ${meant}?` : `expected one of ${known.join(', ')}`;
    return [key, `no such option; ${advice}`];
  };
  return ruled(t.partial(props as t.Props, 'an object') as unknown as Check<Partial<T>>, (value) =>
    value instanceof Promise
      ? [['', 'expected an object, not a promise; await it']]
      : Object.keys(value)
          .filter((key) => !Object.hasOwn(props, key) && value[key] !== undefined)
          .map(unknown),
  );
}

/** A list of one kind of item. */
export function listOf<A>(item: Check<A>): Check<readonly A[]> {
  const list = t.array(item, `a list, each item ${item.name}`);
  return choice<readonly A[]>(list.name, () => list);
}

/** A plain object with any keys. `t.record` would add more to a browser's bundle. */
export function mapOf<A>(value: Check<A>): Check<Readonly<Record<string, A>>> {
  return choice<Readonly<Record<string, A>>>(
    `a plain object, each value ${value.name}`,
    (given) =>
      Object.prototype.toString.call(given) === '[object Object]' &&
      t.type(Object.fromEntries(Object.keys(given as object).map((key) => [key, value]))),
  );
}

/** One of some fixed values. */
export function oneOf<const A>(...values: readonly A[]): Check<A> {
  const shown = values.map((value) => (typeof value === 'string' ? `'${value}'` : String(value)));
  return leaf(shown.join(' or '), (value) => values.includes(value as A));
}

/** A number that passes a test. */
export function numberThat(name: string, test: (value: number) => boolean): Check<number> {
  return leaf(name, (value) => typeof value === 'number' && test(value));
}
