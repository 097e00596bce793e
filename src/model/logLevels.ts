import type { LoggingLevel } from '@modelcontextprotocol/client';

/** The protocol's log levels, least severe first. */
export const LOG_LEVELS: readonly LoggingLevel[] = [
  'debug',
  'info',
  'notice',
  'warning',
  'error',
  'critical',
  'alert',
  'emergency',
];
