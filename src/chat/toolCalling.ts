import { catchError, defer, tap, throwError, type Observable } from 'rxjs';
import { askModel } from './askModel.js';
import { callReader } from './callMarkup.js';
import type { ChatModel, ModelEvent, ModelRequest } from './model.js';
import { readWith } from './readWith.js';
import { toolsInPrompt } from './toolsInPrompt.js';
import { reasonOf } from './values.js';

/** Asks a model once. */
export type Ask = (request: ModelRequest) => Observable<ModelEvent>;

// No backend has a code for this, and their statuses differ, so their words have to do.
const NO_TOOL_SUPPORT = [
  /not support (tools|tool (use|call)|function call)/i, // Ollama, DeepSeek
  /(tools|tool use|(tool|function) call(s|ing)?)['"`]? (is|are) not (supported|enabled)/i,
  /requires --(enable-auto-tool-choice|jinja)/, // vLLM, llama.cpp
  /no endpoints found that support tool use/i, // OpenRouter
];

const refusesTools = (error: unknown) =>
  NO_TOOL_SUPPORT.some((words) => words.test(reasonOf(error)));

function native(model: ChatModel): Ask {
  return (request) => askModel(model, request);
}

function prompt(model: ChatModel): Ask {
  return (request) => {
    const reply$ = askModel(model, toolsInPrompt(request));
    const names = request.tools.map((tool) => tool.name);
    return names.length > 0 ? reply$.pipe(readWith(() => callReader(names))) : reply$;
  };
}

function auto(model: ChatModel): Ask {
  const fallback = prompt(model);
  let refused = false;
  return (request) =>
    defer(() => {
      if (refused) return fallback(request);
      let begun = false;
      return askModel(model, request).pipe(
        tap(() => (begun = true)),
        catchError((error: unknown) => {
          if (begun || !refusesTools(error)) return throwError(() => error);
          refused = true;
          return fallback(request);
        }),
      );
    });
}

/** The ways to offer tools to a model. */
export const TOOL_CALLING = { auto, native, prompt };
