import { McpClientError } from '../model/errors.js';
import { withoutExchange } from '../model/meta.js';
import type { MetaConverter, ToolOperator } from '../model/tool.js';
import { isRecord } from '../data/values.js';
import { defaultConverter } from './converters.js';
import { interceptCalls } from './interceptCalls.js';

/**
 * Turns each call's context into the `_meta` that its server gets.
 *
 * @remarks
 * The converter runs once for each call, at subscription, and never gets `context.exchange`.
 * Converters chain: the one applied last runs first, and each sees only the previous one's output.
 * The context itself goes on unchanged, for interceptors and `headers`.
 *
 * @example
 * ```ts
 * convertContext(pickKeys('userId', 'progressToken'));
 * ```
 */
export function convertContext(converter: MetaConverter = defaultConverter()): ToolOperator {
  return interceptCalls(({ tool, args, options }, next) => {
    const meta: unknown = converter(withoutExchange(options.meta ?? options.context));
    if (!isRecord(meta) || meta instanceof Promise) {
      const message = 'A converter must return a plain object, and at once.';
      throw new McpClientError('config', message, { connection: tool.connection.name });
    }
    return next({ tool, args, options: { ...options, meta } });
  });
}
