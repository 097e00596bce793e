import { LOCAL_KEYS, REMOTE_KEYS } from '../entry.js';

/** The properties of the client as a whole. */
export const CLIENT_KEYS = [
  'enabled',
  'name',
  'version',
  'initialized',
  'request-timeout',
  'type',
  'root-change-notification',
  'stdio.root-change-notification',
  'stdio.servers-configuration',
  'toolcallback.enabled',
  'annotation-scanner.enabled',
];

/** The groups of connections, and the properties of a connection in each. */
export const TRANSPORTS = {
  stdio: { keys: LOCAL_KEYS },
  sse: {
    keys: [...REMOTE_KEYS, 'sseEndpoint'],
    type: 'sse',
    endpointKey: 'sseEndpoint',
    defaultEndpoint: '/sse',
  },
  'streamable-http': {
    keys: [...REMOTE_KEYS, 'endpoint'],
    type: 'http',
    endpointKey: 'endpoint',
    defaultEndpoint: '/mcp',
  },
} as const;

/** The name of a group of connections. */
export type Transport = keyof typeof TRANSPORTS;
