import type { ContentBlock } from '@modelcontextprotocol/client';
import type { SessionHost } from '../model/session.js';
import { isRecord } from '../data/values.js';
import { BLOCKS } from './messageCodecs.js';
import { repair, repairWarner } from './repair.js';

/** The commonest block, recognised without a codec. */
export const isPlainText = (block: unknown): boolean =>
  isRecord(block) &&
  block.type === 'text' &&
  typeof block.text === 'string' &&
  block.annotations === undefined &&
  block._meta === undefined;

/** Whether a block has its substance: an embedded resource needs a text or a blob. */
const isWhole = ({ type, resource }: Record<string, unknown>) =>
  type !== 'resource' || (isRecord(resource) && (resource.text ?? resource.blob) !== undefined);

/** Makes the reader of content blocks. What it cannot read as a block becomes text with its JSON, so nothing is lost. */
export function blockReader(host: SessionHost): (block: unknown) => ContentBlock {
  // A result may have a million blocks with the same flaw.
  const told = new Set<string>();
  const warnOnce = (message: string) =>
    told.size < told.add(message).size && host.warnOnce(message);
  const onRepair = repairWarner({ warnOnce }, 'a content block');
  return (block) => {
    const codec = isRecord(block) && BLOCKS.get(block.type);
    const repaired = codec && (repair(codec, block, onRepair) as Record<string, unknown>);
    if (codec && repaired && isWhole(repaired)) {
      const { annotations, _meta, ...bare } = repaired;
      if (codec.is(repaired)) return repaired as ContentBlock;
      if (codec.is(bare)) {
        warnOnce('The malformed annotations or _meta of a content block are left out.');
        return bare as ContentBlock;
      }
    }
    warnOnce('A content block of an unknown type or form is passed on as text with its JSON.');
    return { type: 'text', text: typeof block === 'string' ? block : JSON.stringify(block) };
  };
}
