import type { GetPromptResult, LoggingLevel, Tool } from '@modelcontextprotocol/client';
import type { Observable } from 'rxjs';
import type { ConnectionSettings } from '../index.js';
import type { ToolScript } from './toolScript.js';

/** Named things that are fixed, or that change as an Observable says. */
export type Scripted<T> = Readonly<Record<string, T>> | Observable<Readonly<Record<string, T>>>;

/** A fake tool with more of a definition than its name. */
export interface FakeToolSpec extends Partial<Omit<Tool, 'name'>> {
  /** Left out, the tool answers at once with its own name as text. */
  readonly run?: ToolScript;
  /** Runs each call as a task, which goes on at the fake when its client has closed. */
  readonly task?: boolean;
}

/**
 * What a fake server has and does. Its Observables, except `connect`, are subscribed once, when the
 * client takes the fake in, so each is one timeline across crashes and reconnects.
 */
export interface FakeServerOptions extends ConnectionSettings {
  /** Its tools by name. Given as an Observable, the server is ready only after the first value. */
  readonly tools?: Scripted<ToolScript | FakeToolSpec>;
  /** Its resources' texts by URI. A changed text is an update for those who watch it. */
  readonly resources?: Scripted<string>;
  /** Its prompts by name. A text is one user message. */
  readonly prompts?: Scripted<
    string | ((args: Readonly<Record<string, string>>) => string | GetPromptResult)
  >;
  /**
   * Subscribed for each attempt to connect, counted from 1. A value or completion finishes the handshake;
   * an error fails it. Left out, the handshake takes no time.
   */
  readonly connect?: Observable<unknown> | ((attempt: number) => Observable<unknown>);
  /** Refuses all clients until one has called `finishAuth`, with any code, and again after `signOut`. */
  readonly signIn?: boolean;
  /** Each value is a crash. */
  readonly crashes?: Observable<unknown>;
  /** Each value is a log message, if a client is connected. A text is at the level `info`. */
  readonly logs?: Observable<
    string | { readonly level: LoggingLevel; readonly logger?: string; readonly data: unknown }
  >;
}
