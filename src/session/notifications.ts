import type { LoggingLevel } from '@modelcontextprotocol/client';
import type { LogEvent } from '../model/events.js';
import { LOG_LEVELS } from '../model/logLevels.js';
import { isProgressToken } from '../model/meta.js';
import type { Secrets } from '../model/secrets.js';
import type { ListCapability } from '../model/session.js';
import type { CallProgress } from '../model/tool.js';

// These notifications come in floods, so they are checked by hand.

/** The capability that each change notification is about. */
export const LIST_CHANGES: ReadonlyMap<unknown, ListCapability> = new Map([
  ['notifications/tools/list_changed', 'tools'],
  ['notifications/resources/list_changed', 'resources'],
  ['notifications/prompts/list_changed', 'prompts'],
]);

/** JSON's `1e999` is parsed as Infinity. */
const isFinite = (value: unknown): value is number => Number.isFinite(value);

/** The event for a progress notification, unless it is malformed. */
export function toProgress(
  params: Record<string, unknown>,
  secrets: Secrets,
): CallProgress | undefined {
  const { progress, progressToken, total, message } = params;
  if (!isFinite(progress) || !isProgressToken(progressToken)) return undefined;
  const event: { -readonly [K in keyof CallProgress]: CallProgress[K] } = {
    type: 'progress',
    progress,
    progressToken,
  };
  if (isFinite(total)) event.total = total;
  if (typeof message === 'string') event.message = secrets.redact(message);
  return event;
}

/** The event for a log notification, unless it is malformed. */
export function toLog(
  params: Record<string, unknown>,
  connection: string,
  secrets: Secrets,
): LogEvent | undefined {
  const { logger, data = null } = params;
  const level = params.level as LoggingLevel;
  if (!LOG_LEVELS.includes(level)) return undefined;
  const event: LogEvent = { type: 'log', connection, level, data: secrets.redactData(data) };
  return typeof logger === 'string' ? { ...event, logger: secrets.redact(logger) } : event;
}
