import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import { map } from 'rxjs';
import { resultText } from '../model/resultText.js';
import type { ToolOperator } from '../model/tool.js';
import { checkCount } from './checkCount.js';
import { interceptCalls } from './interceptCalls.js';

/** Settings for {@link limitResult}. */
export interface LimitResultOptions {
  /**
   * The most text, in UTF-16 code units. The note about the cut comes on top.
   * @defaultValue 20000
   */
  readonly maxChars?: number;
  /**
   * The most bytes of images, audio and binary resources together. What does not fit is left out whole.
   * @defaultValue 3000000
   */
  readonly maxMediaBytes?: number;
}

function base64Of(block: ContentBlock): string | undefined {
  if (block.type === 'image' || block.type === 'audio') return block.data;
  return block.type === 'resource' && 'blob' in block.resource ? block.resource.blob : undefined;
}

const isMedia = (block: ContentBlock) => base64Of(block) !== undefined;

function mediaWithin(media: readonly ContentBlock[], maxBytes: number): ContentBlock[] {
  let room = maxBytes;
  return media.filter((block) => {
    const bytes = Math.floor((base64Of(block) ?? '').length * 0.75);
    if (bytes > room) return false;
    room -= bytes;
    return true;
  });
}

function trim(result: CallToolResult, maxChars: number, maxMediaBytes: number): CallToolResult {
  const text = resultText({ ...result, content: result.content.filter((b) => !isMedia(b)) });
  const media = result.content.filter(isMedia);
  const kept = mediaWithin(media, maxMediaBytes);
  if (text.length <= maxChars && kept.length === media.length) return result;

  // Providers refuse text that ends in half of a surrogate pair.
  const head = text.slice(0, maxChars).replace(/[\ud800-\udbff]$/, '');
  const lines = [
    head,
    head.length < text.length &&
      `[Trimmed: these are the first ${head.length} of ${text.length} characters.]`,
    kept.length < media.length &&
      `[Trimmed: ${media.length - kept.length} of ${media.length} attachments left out as too large.]`,
  ];
  return {
    ...result,
    content: [{ type: 'text', text: lines.filter(Boolean).join('\n') }, ...kept],
  };
}

/**
 * Trims what a model would get of a result, and says so in the text.
 *
 * @remarks
 * A result within the limits passes as it is. Otherwise its `content` becomes one text block,
 * followed by the media that fit. `structuredContent` stays whole, for code.
 *
 * @param limits - A number stands for `maxChars`.
 * @example
 * ```ts
 * limitResult({ maxChars: 8000 });
 * ```
 */
export function limitResult(limits: number | LimitResultOptions = {}): ToolOperator {
  const { maxChars = 20_000, maxMediaBytes = 3_000_000 }: LimitResultOptions =
    typeof limits === 'object' ? limits : { maxChars: limits };
  checkCount('maxChars of limitResult', maxChars, 0);
  checkCount('maxMediaBytes of limitResult', maxMediaBytes, 0);
  return interceptCalls((_call, next) =>
    next().pipe(
      map((event) =>
        event.type === 'result'
          ? { ...event, result: trim(event.result, maxChars, maxMediaBytes) }
          : event,
      ),
    ),
  );
}
