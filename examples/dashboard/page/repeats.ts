// A double click or a double Enter would call twice, or press whatever has come up since the first.
import type { KeyboardEvent, MouseEvent } from 'react';

/** Two presses within this time are meant as one. */
export const DOUBLE_PRESS_MS = 500;

/** Event handlers for the page's root, which take a repeated press as one. */
export function ignoreRepeats() {
  let last: { button: Element; at: number } | undefined;

  return {
    onClickCapture(event: MouseEvent) {
      const button = (event.target as Element).closest('button, a');
      if (!button) return;
      // `detail` counts a mouse's clicks. It is 0 for a key, and for Enter in a field of a form.
      const isByKey = event.detail === 0;
      const isRepeat = isByKey
        ? last?.button === button && event.timeStamp - last.at < DOUBLE_PRESS_MS
        : event.detail > 1;
      last = isByKey ? { button, at: event.timeStamp } : undefined;
      if (!isRepeat) return;
      event.preventDefault();
      event.stopPropagation();
    },
    onKeyDown(event: KeyboardEvent) {
      if (event.key === 'Enter' && event.repeat) event.preventDefault();
      if (event.key !== 'Enter' && event.key !== ' ') last = undefined;
    },
    onInput() {
      last = undefined;
    },
  };
}
