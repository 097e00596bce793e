// Compiled by nestjs.spec.ts under `experimentalDecorators`, and never run.
import type { Prompt, Resource, Tool } from '@modelcontextprotocol/client';
import {
  McpElicitation,
  McpLogging,
  McpPromptListChanged,
  McpResourceListChanged,
  McpSampling,
  McpToolListChanged,
  type Cancellation,
  type ConnectionInfo,
} from 'rxmcp';

export class Fitting {
  @McpToolListChanged({ clients: ['a', 'b'] })
  tools(_tools: readonly Tool[], _connection: ConnectionInfo, _cancellation: Cancellation) {}

  @McpResourceListChanged()
  protected resources(_resources: readonly Resource[]) {}

  @McpPromptListChanged()
  async prompts(_prompts: readonly Prompt[]) {}

  @McpElicitation()
  async ask() {
    return { action: 'cancel' as const };
  }
}

export class Unfitting {
  // @ts-expect-error A log event is no number.
  @McpLogging()
  log(_event: number) {}

  // @ts-expect-error Text is no sampling result.
  @McpSampling()
  sample() {
    return 'text';
  }
}
