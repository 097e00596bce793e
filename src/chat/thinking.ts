import type { ModelEvent } from './model.js';
import { delta, type Reader } from './readWith.js';

const OPEN = '<think>';
const CLOSE = '</think>';

/**
 * Turns the `<think>` block with which Qwen and DeepSeek open a reply into reasoning, and drops the
 * blank lines before the text. A tag later in the reply is text.
 */
export function thinkingReader(): Reader<ModelEvent> {
  let place: 'before' | 'thinking' | 'text' = 'before';
  let held = '';

  const take = (length: number) => {
    const taken = held.slice(0, length);
    held = held.slice(length);
    return taken;
  };
  const startText = () => {
    place = 'text';
    return delta('text', take(held.length).replace(/^\s*\n/, ''));
  };

  function before(): ModelEvent[] {
    const start = held.trimStart();
    if (!start.startsWith(OPEN)) return OPEN.startsWith(start) ? [] : startText();
    place = 'thinking';
    held = start.slice(OPEN.length);
    return thinking();
  }

  function thinking(): ModelEvent[] {
    const end = held.indexOf(CLOSE);
    if (end < 0) {
      const tag = held.lastIndexOf('<');
      const mayClose = tag >= 0 && CLOSE.startsWith(held.slice(tag));
      return delta('reasoning', take(mayClose ? tag : held.length));
    }
    const thought = take(end);
    take(CLOSE.length);
    place = 'before';
    return [...delta('reasoning', thought), ...before()];
  }

  return {
    read(event) {
      if (event.type !== 'text') return [event];
      if (place === 'text') return delta('text', event.text);
      held += event.text;
      return place === 'before' ? before() : thinking();
    },
    end() {
      if (place === 'thinking') return delta('reasoning', held);
      return held.trim() ? startText() : [];
    },
  };
}
