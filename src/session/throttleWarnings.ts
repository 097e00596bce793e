import { now } from '../rx/time.js';

const MAX_A_SECOND = 100;

/** Passes on at most 100 warnings a second, so that a flood of junk from a server stays cheap. */
export function throttleWarnings(warn: (message: string) => void): (message: string) => void {
  let since = -Infinity;
  let count = 0;
  return (message) => {
    if (now() - since >= 1000) [since, count] = [now(), 0];
    if (++count <= MAX_A_SECOND) warn(message);
    else if (count === MAX_A_SECOND + 1) warn('Further warnings of this second are left out.');
  };
}
