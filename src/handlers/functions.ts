import { Handler, type HandlerFunctions, type HandlerOptions, type McpHandler } from './handler.js';

/** Hears servers' log messages. */
export function onLogging(
  handler: HandlerFunctions['logging'],
  options?: HandlerOptions,
): McpHandler {
  return new Handler('logging', handler, options);
}

/** Answers servers' requests for a model's reply. A connection may have one such handler. */
export function onSampling(
  handler: HandlerFunctions['sampling'],
  options?: HandlerOptions,
): McpHandler {
  return new Handler('sampling', handler, options);
}

/** Answers servers' questions to the user, by form or by URL. A connection may have one such handler. */
export function onElicitation(
  handler: HandlerFunctions['elicitation'],
  options?: HandlerOptions,
): McpHandler {
  return new Handler('elicitation', handler, options);
}

/** Hears the progress of all calls. */
export function onProgress(
  handler: HandlerFunctions['progress'],
  options?: HandlerOptions,
): McpHandler {
  return new Handler('progress', handler, options);
}

/** Gets a server's own list of tools each time that it has changed. */
export function onToolListChanged(
  handler: HandlerFunctions['toolListChanged'],
  options?: HandlerOptions,
): McpHandler {
  return new Handler('toolListChanged', handler, options);
}

/** Gets a server's list of resources each time that it has changed. */
export function onResourceListChanged(
  handler: HandlerFunctions['resourceListChanged'],
  options?: HandlerOptions,
): McpHandler {
  return new Handler('resourceListChanged', handler, options);
}

/** Gets a server's list of prompts each time that it has changed. */
export function onPromptListChanged(
  handler: HandlerFunctions['promptListChanged'],
  options?: HandlerOptions,
): McpHandler {
  return new Handler('promptListChanged', handler, options);
}
