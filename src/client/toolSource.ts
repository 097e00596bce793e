import { onlyResult } from '../call/onlyResult.js';
import { callTool } from '../call/pipeline.js';
import type { Catalog } from '../catalog/catalog.js';
import type { ToolCaller, ToolSource } from './asyncApi.js';
import { check } from './checkOptions.js';
import * as codecs from './optionCodecs.js';
import { toolCallbackProvider } from './toolCallbacks.js';

/** A source that stands in front of another and shows only a part of it, as a search does. */
export interface Front {
  /** The source behind it, in which the tools that it hides are marked. */
  behind(): ToolSource;
  /** The same front before another source, whose marked tools it hides. */
  putBefore(source: ToolSource): ToolSource;
}

// Both are kept on a source's `tools$`, which a copy of the source has too.
const CATALOG = Symbol('catalog');
const FRONT = Symbol('front');

interface Insides {
  [CATALOG]?: Catalog;
  [FRONT]?: Front;
}

const insidesOf = (source: ToolCaller | undefined) => Object(source?.tools$) as Insides;

/** The catalog behind a client, a view or merged sources. */
export const catalogOf = (source: ToolCaller): Catalog | undefined => insidesOf(source)[CATALOG];

/** What a source is a front for, if it is one. */
export const frontOf = (source: ToolCaller): Front | undefined => insidesOf(source)[FRONT];

/** Declares a source to be a front. */
export function asFront(source: ToolSource, front: Front): ToolSource {
  insidesOf(source)[FRONT] = front;
  return source;
}

/** The public face of a catalog. */
export function toolSource(catalog: Catalog): ToolSource {
  const { backing, tools$, reports } = catalog;
  const caller: ToolCaller = {
    tools$,
    streamTool: (name, args, options) => callTool(catalog, { name }, args, options),
    callTool: (name, args, options) =>
      callTool(catalog, { name }, args, options).pipe(onlyResult(name)),
  };
  insidesOf(caller)[CATALOG] = catalog;
  return {
    ...caller,
    ...(backing.toolCallbacks && { toolCallbackProvider: toolCallbackProvider(caller) }),
    status$: reports.status$,
    events$: reports.events$,
    view: (...operators) => {
      check(codecs.operators, operators, 'view');
      return toolSource(catalog.view(operators));
    },
  };
}
