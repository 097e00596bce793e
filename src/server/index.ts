/**
 * A client or a view as one MCP server.
 *
 * @module rxmcp/server
 */
export { createMcpServer } from './createMcpServer.js';
export type { HostRequest, McpServerOptions } from './options.js';
