import type {
  CreateMessageRequestParams,
  CreateMessageResult,
  ElicitRequestParams,
  ElicitResult,
} from '@modelcontextprotocol/client';
import { Inject, Injectable, type OnApplicationShutdown, type OnModuleInit } from '@nestjs/common';
import { map, of, type Observable } from 'rxjs';
import {
  createAsyncClient,
  McpElicitation,
  McpSampling,
  resultText,
  type ClientOptions,
  type ConnectionInfo,
  type McpAsyncClient,
} from 'rxmcp';
import { Reporter } from './reporter.js';

/** The injection token of the client's options. */
export const MCP_OPTIONS = Symbol('MCP_OPTIONS');

/** Owns the app's MCP client, and answers its servers. */
@Injectable()
export class McpService extends Reporter implements OnModuleInit, OnApplicationShutdown {
  private readonly mcp: McpAsyncClient;

  constructor(@Inject(MCP_OPTIONS) options: ClientOptions) {
    super();
    this.mcp = createAsyncClient({ ...options, handlers: [this] });
  }

  /** The app does not start without its servers. */
  async onModuleInit() {
    try {
      await this.mcp.ready();
    } catch (error) {
      // Nest runs no shutdown hook for an app that failed to start.
      await this.mcp.close();
      throw error;
    }
  }

  async onApplicationShutdown() {
    await this.mcp.close();
    this.logger.log('The MCP client is closed');
  }

  /** A controller can return this as it is: Nest subscribes to it. */
  call(tool: string, args?: object): Observable<string> {
    return this.mcp.callTool(tool, args).pipe(map((result) => resultText(result)));
  }

  /** A real app asks its model here; `sampleWith` of `rxmcp/chat` does that. */
  @McpSampling({ clients: 'everything' })
  sample({ messages }: CreateMessageRequestParams): Observable<CreateMessageResult> {
    const text = `I was sent ${messages.length} message(s).`;
    return of({ role: 'assistant', model: 'counter', content: { type: 'text', text } });
  }

  /** A service has no user at hand to ask. */
  @McpElicitation()
  decline({ message }: ElicitRequestParams, { name }: ConnectionInfo): ElicitResult {
    this.logger.log(`Declined a question from ${name}: ${JSON.stringify(message)}`);
    return { action: 'decline' };
  }
}
