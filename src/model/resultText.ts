import type { CallToolResult, ContentBlock } from '@modelcontextprotocol/client';
import { stringifyExact } from '../data/json.js';

function blockText(block: ContentBlock): string {
  switch (block.type) {
    case 'text':
      return block.text;
    case 'resource':
      return 'text' in block.resource ? block.resource.text : `[resource: ${block.resource.uri}]`;
    case 'resource_link':
      return `[resource: ${block.uri}]`;
    default:
      return `[${block.type}: ${block.mimeType}]`;
  }
}

/**
 * A tool's result as text for a model.
 *
 * @remarks
 * Content that is not text is named, as in `[image: image/png]`. The structured value is given,
 * as JSON, only when the result has no text of its own.
 */
export function resultText({ content, structuredContent }: CallToolResult): string {
  const lines = content.map(blockText).filter((line) => line !== '');
  const hasText = content.some((block) => block.type === 'text' && block.text !== '');
  if (!hasText && structuredContent !== undefined) lines.push(stringifyExact(structuredContent));
  return lines.join('\n');
}
