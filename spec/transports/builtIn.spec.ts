import { behavesAsATransport } from './contract.js';
import { connected, EVERY, forEach, HTTP, MODERN_HTTP, STATELESS, type Kind } from './kinds.js';

const KINDS: Kind[] = [
  ...EVERY,
  { ...HTTP, json: true },
  { ...HTTP, resumable: true },
  { ...STATELESS, json: true },
  { ...MODERN_HTTP, json: true },
  { transport: 'stdio', sdk: 2 },
  { transport: 'http', sdk: 2 },
  { transport: 'http', sdk: 2, stateless: true },
  { transport: 'http', sdk: 2, era: 'both' },
  { transport: 'ws', sdk: 2, era: 'both' },
];

describe('the built-in transports', () => {
  forEach(KINDS, (kind) => behavesAsATransport(kind, () => connected(kind)));
});
