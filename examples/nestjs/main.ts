import 'reflect-metadata';
import { createRequire } from 'node:module';
import { Logger, Module } from '@nestjs/common';
import { NestFactory } from '@nestjs/core';
import { lastValueFrom } from 'rxjs';
import type { ClientOptions } from 'rxmcp';
import { MCP_OPTIONS, McpService } from './mcp.service.js';

const script = createRequire(import.meta.url).resolve(
  '@modelcontextprotocol/server-everything/dist/index.js',
);
const options: ClientOptions = {
  connections: { everything: { command: process.execPath, args: [script, 'stdio'] } },
  roots: [{ uri: new URL('.', import.meta.url).href }],
};

@Module({ providers: [McpService, { provide: MCP_OPTIONS, useValue: options }] })
class AppModule {}

const app = await NestFactory.createApplicationContext(AppModule);
// SIGINT and SIGTERM close the app, and with it the client.
app.enableShutdownHooks();

const calls = {
  get_roots_list: {},
  trigger_long_running_operation: { duration: 0.2, steps: 2 },
  trigger_sampling_request: { prompt: 'Hello' },
  trigger_elicitation_request: {},
};
try {
  for (const [tool, args] of Object.entries(calls)) {
    const text = await lastValueFrom(app.get(McpService).call(tool, args));
    Logger.log(JSON.stringify(text.replace(/\s+/g, ' ')), tool);
  }
} finally {
  await app.close();
}
