import { either, function as fn } from 'fp-ts';
import * as t from 'io-ts';
import { choice, codec, listOf, type Check } from '../data/codecs.js';
import { isFields, relaxed, type Fields, type KeyPath } from './data.js';
import { toMilliseconds } from './duration.js';
import type { Expand } from './placeholders.js';
import { Mistake, type Reading } from './reading.js';

/** Names the file and the key of a value. */
export type Place = (path: KeyPath) => string;

/** Where the values of one part of a file come from, and where their mistakes go. */
export interface Scope {
  readonly reading: Reading;
  readonly place: Place;
  readonly expand: Expand;
}

/** The scope of what lies below some keys. */
export function within<S extends Scope>(scope: S, ...keys: KeyPath): S {
  return { ...scope, place: (path: KeyPath) => scope.place([...keys, ...path]) };
}

/** The mistake of text with U+FFFD in it, which stands for bytes that could not be decoded. */
export const NOT_UTF8 = 'is not UTF-8. Save the file as UTF-8.';

/** Goes on from what `base` decodes. A `Mistake` becomes the failure's message. */
export function refine<A, B>(base: Check<A>, next: (value: A) => B): Check<B> {
  return codec(base.name, (input, context) =>
    fn.pipe(
      base.validate(input, context),
      either.flatMap((value) =>
        either.tryCatch(
          () => next(value),
          (error): t.Errors => {
            if (error instanceof Mistake)
              return [{ value: input, context, message: error.message }];
            throw error;
          },
        ),
      ),
    ),
  );
}

/** Text, for which a number or a boolean will do. */
export function text(expand: Expand): Check<string> {
  return refine(t.unknown, (value) => {
    if (typeof value === 'number' || typeof value === 'boolean') return String(value);
    if (typeof value !== 'string') {
      throw new Mistake(`must be text, not ${kindOf(value)}. Put the value in quotes.`);
    }
    const expanded = expand(value);
    if (expanded.includes('\uFFFD')) throw new Mistake(NOT_UTF8);
    return expanded;
  });
}

function kindOf(value: unknown): string {
  if (value === null || value === undefined) return 'nothing';
  return Array.isArray(value) ? 'a list' : 'a map';
}

/** Text without the blanks that an editor does not show. */
export function word(expand: Expand): Check<string> {
  return refine(text(expand), (value) => {
    if (value.trim() === '') throw new Mistake('is empty. Give it a value.');
    return value.trim();
  });
}

/** Refuses quotes around a value. A properties file keeps them as part of it. */
export function unquoted(value: string): string {
  if (/^["'“‘]/.test(value)) throw new Mistake('has quotes as part of its value. Remove them.');
  return value;
}

/** One of some names, spelled in any way. `advice` lists the usual spellings. */
export function keyword<const A>(
  expand: Expand,
  meanings: Readonly<Record<string, A>>,
  advice = Object.keys(meanings).join(', '),
): Check<A> {
  return refine(text(expand), (value) => {
    const wanted = relaxed(value.replace(/\s/g, ''));
    const found = Object.entries(meanings).find(([name]) => relaxed(name) === wanted);
    if (!found) throw new Mistake(`must be one of: ${advice}.`);
    return found[1];
  });
}

/** A boolean, in any of Spring's spellings. */
export function flag(expand: Expand): Check<boolean> {
  const yes = { true: true, yes: true, on: true, 1: true };
  return keyword(expand, { ...yes, false: false, no: false, off: false, 0: false }, 'true, false');
}

/** A duration, in milliseconds. A bare number is in `unit`. */
export function duration(expand: Expand, unit: 'ms' | 's' = 'ms'): Check<number> {
  return refine(text(expand), (value) => toMilliseconds(value, unit));
}

/** A list of text. With `commas`, one comma-separated value will do. */
export function list(expand: Expand, commas: boolean): Check<readonly string[]> {
  const items = listOf(text(expand));
  const split = refine(text(expand), (value) =>
    value.trim() === '' ? [] : value.split(',').map((item) => item.trim()),
  );
  return choice<readonly string[]>('a list, as in ["one", "two"]', (input) =>
    Array.isArray(input) ? items : commas && !isFields(input) && split,
  );
}

/** Names with text. A name whose value is `null` is left out. */
export function textMap(valueAt: (name: string) => Check<string>): Check<Record<string, string>> {
  return codec('a map of names to values', (input, context) => {
    if (!isFields(input)) return t.failure(input, context);
    const given = Object.entries(input).filter(([, value]) => value != null);
    const props = Object.fromEntries(given.map(([name]) => [name, valueAt(name)]));
    return t.type(props).validate(Object.fromEntries(given), context);
  });
}

/**
 * Decodes the fields that `props` names, and notes every mistake. A field that is wrong is left
 * out, so the checks that follow can still run on the others.
 */
export function decode<P extends t.Props>(
  { reading, place }: Scope,
  props: P,
  fields: Fields,
): t.TypeOf<t.PartialC<P>> {
  const note = (key: string) => (errors: t.Errors) => {
    for (const { context, message } of errors) {
      const path = context.slice(1).map((step) => step.key);
      reading.fail(place([key, ...path]), message ?? `must be ${context.at(-1)?.type.name}.`);
    }
    return [];
  };
  const decoded = Object.entries(props)
    .filter(([key]) => fields[key] != null)
    .flatMap(([key, type]) =>
      fn.pipe(
        type.decode(fields[key]),
        either.matchW(note(key), (value: unknown) => [[key, value]]),
      ),
    );
  return Object.fromEntries(decoded) as t.TypeOf<t.PartialC<P>>;
}
