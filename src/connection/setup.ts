import type {
  ClientCapabilities,
  Implementation,
  LoggingLevel,
  Root,
  Tool,
} from '@modelcontextprotocol/client';
import type { Observable } from 'rxjs';
import type { Secrets } from '../model/secrets.js';
import type { Answers, Connector } from '../model/session.js';
import type { ConnectionInfo } from '../model/tool.js';
import type { ReconnectPolicy } from './reconnectPolicy.js';
import type { QuestionOrigin } from '../model/ownCalls.js';

/** Answers one kind of request from a server. */
export type Responder<K extends 'sampling' | 'elicitation'> = (
  params: Parameters<Answers[K]>[0],
  connection: ConnectionInfo,
  origin: QuestionOrigin,
) => ReturnType<Answers[K]>;

/** A connection's config, checked and with every default filled in. */
export interface Setup {
  /** Emits once the code for it has loaded, which no deadline should count. */
  readonly connector$: Observable<Connector>;
  readonly clientInfo: Implementation;
  readonly capabilities: ClientCapabilities;
  readonly secrets: Secrets;
  /** Whether its tokens are in a storage, where another process may put new ones. */
  readonly sharesTokens: boolean;
  /** Whether connecting starts a program, which may take long. */
  readonly startsProgram: boolean;
  readonly validateOutput: boolean | 'warn';
  readonly idleMs: number;
  readonly requestTimeoutMs: number;
  readonly maxCallMs: number;
  readonly reconnect: ReconnectPolicy;
  readonly logLevel: LoggingLevel | undefined;
  readonly roots$: Observable<readonly Root[]> | undefined;
  readonly rootChangeNotification: boolean;
  /** Keeps the wanted ones of the server's tools. */
  readonly select: (tools: readonly Tool[], warn: (message: string) => void) => readonly Tool[];
  readonly sampling: Responder<'sampling'> | undefined;
  readonly elicitation: Responder<'elicitation'> | undefined;
}
