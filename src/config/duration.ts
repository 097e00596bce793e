import { parse, pattern, toSeconds } from 'iso8601-duration';
import { Mistake } from './reading.js';
import { MAX_TIMER_MS } from '../rx/time.js';

const UNITS = { ns: 1e-6, us: 1e-3, ms: 1, s: 1e3, m: 6e4, h: 36e5, d: 864e5 };

// Timers fire at once when they are given more than this.

function milliseconds(text: string, bareUnit: string): number {
  const [, amount, unit = bareUnit] = /^\+?(\d+(?:\.\d+)?) ?(ns|us|ms|s|m|h|d)?$/.exec(text) ?? [];
  if (amount) return Number(amount) * UNITS[unit as keyof typeof UNITS];
  const iso = text.toUpperCase();
  try {
    return pattern.exec(iso)?.[0] === iso ? toSeconds(parse(iso), new Date(0)) * 1000 : NaN;
  } catch {
    return NaN;
  }
}

/** Reads Spring's duration forms into whole milliseconds. A bare number is in `bareUnit`. */
export function toMilliseconds(text: string, bareUnit: keyof typeof UNITS): number {
  const value = milliseconds(text.trim().toLowerCase(), bareUnit);
  if (Number.isNaN(value)) {
    throw new Mistake('must be a duration, such as 30s, 500ms, 2m or PT1M30S.');
  }
  if (value <= 0 || value > MAX_TIMER_MS) throw new Mistake('must be above 0 and at most 24 days.');
  return Math.max(1, Math.round(value));
}
