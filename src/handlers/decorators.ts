import type { HandlerFunctions, HandlerOptions } from './handler.js';
import { decorator, type HandlerDecorator } from './marks.js';

/** Makes a method an {@link onLogging} handler. */
export function McpLogging(
  options?: HandlerOptions,
): HandlerDecorator<HandlerFunctions['logging']> {
  return decorator('logging', options);
}

/** Makes a method an {@link onSampling} handler. */
export function McpSampling(
  options?: HandlerOptions,
): HandlerDecorator<HandlerFunctions['sampling']> {
  return decorator('sampling', options);
}

/** Makes a method an {@link onElicitation} handler. */
export function McpElicitation(
  options?: HandlerOptions,
): HandlerDecorator<HandlerFunctions['elicitation']> {
  return decorator('elicitation', options);
}

/** Makes a method an {@link onProgress} handler. */
export function McpProgress(
  options?: HandlerOptions,
): HandlerDecorator<HandlerFunctions['progress']> {
  return decorator('progress', options);
}

/** Makes a method an {@link onToolListChanged} handler. */
export function McpToolListChanged(
  options?: HandlerOptions,
): HandlerDecorator<HandlerFunctions['toolListChanged']> {
  return decorator('toolListChanged', options);
}

/** Makes a method an {@link onResourceListChanged} handler. */
export function McpResourceListChanged(
  options?: HandlerOptions,
): HandlerDecorator<HandlerFunctions['resourceListChanged']> {
  return decorator('resourceListChanged', options);
}

/** Makes a method an {@link onPromptListChanged} handler. */
export function McpPromptListChanged(
  options?: HandlerOptions,
): HandlerDecorator<HandlerFunctions['promptListChanged']> {
  return decorator('promptListChanged', options);
}
