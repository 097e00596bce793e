import type { Tool } from '@modelcontextprotocol/client';
import type { Observable } from 'rxjs';
import type { ToolContext } from '../model/tool.js';

/** A tool as a model is told of it. */
export interface ToolDefinition {
  readonly name: string;
  readonly description: string;
  /** A JSON Schema that always has `type: 'object'` and `properties`. */
  readonly inputSchema: Tool['inputSchema'];
}

/** A tool for a model: JSON text in, text out. */
export interface ToolCallback {
  readonly definition: ToolDefinition;
  /** Blank input is `{}`. A result with `isError` is a `tool-error` whose message is the tool's text. */
  call(jsonText?: string | null, context?: ToolContext): Observable<string>;
}

/** Gives a catalog's tools as callbacks. */
export interface ToolCallbackProvider {
  /** Emits the callbacks of the present catalog, and completes. */
  getToolCallbacks(): Observable<readonly ToolCallback[]>;
}

/** A {@link ToolCallback} that is called for a promise. */
export interface SyncToolCallback {
  readonly definition: ToolDefinition;
  /** See {@link ToolCallback.call}. */
  call(jsonText?: string | null, context?: ToolContext): Promise<string>;
}

/** A {@link ToolCallbackProvider}, as promises. */
export interface SyncToolCallbackProvider {
  /** The callbacks of the present catalog. */
  getToolCallbacks(): Promise<readonly SyncToolCallback[]>;
}
