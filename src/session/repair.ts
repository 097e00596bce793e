import { either } from 'fp-ts';
import * as t from 'io-ts';
import { describeErrors } from '../data/decoding.js';
import { isRecord } from '../data/values.js';

// Languages without `undefined` send `null` for what they leave out, and PHP sends `[]` for an empty
// object. A codec says where the protocol forbids those; what it does not describe is a payload.

/** Told of each repair: the key, and what stood there. */
export type OnRepair = (key: string, found: 'null' | '[]') => void;

const fits = (codec: t.Mixed, value: unknown): boolean => codec.is(value);

function repairFields(props: t.Props, value: Record<string, unknown>, onRepair: OnRepair) {
  const repaired = { ...value };
  for (const [key, codec] of Object.entries(props)) {
    const field = value[key];
    if (field === undefined || (field === null && codec.is(null))) continue;
    if (field !== null) repaired[key] = repair(codec, field, onRepair, key);
    else {
      onRepair(key, 'null');
      delete repaired[key];
    }
  }
  return repaired;
}

/** A value in which `null` counts as left out and `[]` as an empty object, wherever the codec wants that. */
export function repair(codec: t.Mixed, value: unknown, onRepair: OnRepair, key = ''): unknown {
  if (fits(codec, value)) return value;
  if (codec instanceof t.IntersectionType) {
    const { types } = codec as t.IntersectionType<t.Mixed[]>;
    return types.reduce<unknown>((partly, part) => repair(part, partly, onRepair, key), value);
  }
  if (codec instanceof t.ArrayType && Array.isArray(value)) {
    const { type } = codec as t.ArrayType<t.Mixed>;
    const items = value.map((item) => repair(type, item, onRepair, key));
    // One bad item is enough to say what is wrong, and a million would take long.
    return items.slice(0, items.findIndex((item) => !type.is(item)) + 1 || undefined);
  }
  const hasFields = codec instanceof t.InterfaceType || codec instanceof t.PartialType;
  if (Array.isArray(value) && value.length === 0 && (hasFields || codec === t.UnknownRecord)) {
    onRepair(key, '[]');
    return {};
  }
  if (!hasFields || !isRecord(value)) return value;
  return repairFields((codec as t.InterfaceType<t.Props>).props, value, onRepair);
}

/** The value, repaired if need be, or else what is wrong with it. */
export function readAs<A>(
  codec: t.Type<A, unknown>,
  value: unknown,
  onRepair: OnRepair,
): either.Either<string, A> {
  if (codec.is(value)) return either.right(value);
  const repaired = repair(codec, value, onRepair);
  if (codec.is(repaired)) return either.right(repaired);
  const describe = (errors: t.Errors) => describeErrors(errors.slice(0, 5)).join('; ');
  return either.mapLeft(describe)(codec.decode(repaired));
}

/** Warns once of each kind of repair in `what`. */
export function repairWarner(host: { warnOnce(message: string): void }, what: string): OnRepair {
  return (key, found) => {
    const meaning = found === 'null' ? 'left out' : 'an empty object';
    host.warnOnce(`The server sends ${found} for "${key}" in ${what}. It is read as ${meaning}.`);
  };
}
