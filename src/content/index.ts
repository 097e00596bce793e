/**
 * The resources, prompts and skills of all servers, presented as one server's.
 *
 * @module rxmcp/content
 */
export { createContent } from './createContent.js';
export type {
  ContentEntry,
  ContentFilter,
  ContentOptions,
  McpContent,
  SyncContent,
} from './types.js';
