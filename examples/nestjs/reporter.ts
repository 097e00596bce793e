import { Logger } from '@nestjs/common';
import { McpLogging, McpProgress, type CallProgressEvent, type LogEvent } from 'rxmcp';

/** Writes what servers report to Nest's log. A service that extends it inherits both handlers. */
export abstract class Reporter {
  protected readonly logger = new Logger(this.constructor.name);

  @McpLogging()
  reportLog({ connection, level, data }: LogEvent) {
    this.logger.log(`${connection} logs at ${level}: ${JSON.stringify(data)}`);
  }

  @McpProgress()
  reportProgress({ tool, progress, total }: CallProgressEvent) {
    this.logger.log(`${tool} is at ${progress} of ${total ?? '?'}`);
  }
}
