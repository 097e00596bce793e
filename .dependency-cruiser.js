/** What every folder may import. */
const BASE = ['data', 'model', 'rx'];

/** What each folder of src/ may import besides itself and those. `index` is the public API. */
const LAYERS = {
  data: [],
  model: [],
  rx: [],
  catalog: [
    'call',
    'connection',
    'operators',
    'client/runtime',
    'client/toSetup',
    'client/options',
  ],
  schema: [],
  transports: ['oauth/authorizer'],
  session: ['schema', 'transports'],
  call: ['connection', 'catalog/names/spelling', 'client/runtime'],
  features: ['call', 'connection'],
  connection: ['transports/platform.node'],
  operators: ['schema', 'catalog/names', 'call/call', 'call/runLocally', 'call/checkArguments'],
  handlers: [],
  events: ['connection', 'transports/reopenDelay'],
  client: [
    'transports',
    'session',
    'call',
    'connection',
    'operators',
    'handlers',
    'features',
    'catalog',
    'events',
    'oauth/storedOAuth',
  ],
  pool: ['client'],
  forModels: ['index', 'client/syncSource', 'durable/(insides|types)'],
  config: ['index', 'forModels', 'oauth/index'],
  chat: ['index', 'durable/(insides|types)', 'catalog/names', 'forModels'],
  adapters: ['index', 'durable/(insides|types)', 'forModels'],
  store: ['index'],
  storage: ['index'],
  oauth: ['index', 'storage', 'transports'],
  search: ['index', 'forModels', 'client', 'call/onlyResult', 'operators/mapTools'],
  durable: ['index', 'call', 'client', 'connection/snapshot', 'schema'],
  remote: ['index', 'durable/(insides|types)', 'store/(hold|state)', 'catalog/viewStatus'],
  content: ['index', 'client/checkOptions', 'client/syncSource', 'session/messageCodecs'],
  server: ['index', 'forModels', 'content', 'schema', 'client/toolSource', 'durable'],
  typegen: ['index', 'schema'],
  cli: [
    'index',
    'forModels',
    'config',
    'durable',
    'storage',
    'oauth',
    'search',
    'server',
    'typegen',
    'content',
    'catalog/names/spelling',
    'transports/stdio/lines',
  ],
  testing: ['index', 'schema', 'chat/index'],
};

const within = (names) => `^src/(${names.join('|')})(/|\\.ts$)`;

export default {
  forbidden: [
    ...Object.entries(LAYERS).map(([folder, allowed]) => ({
      name: `layer-${folder}`,
      severity: 'error',
      from: { path: within([folder]) },
      to: { path: '^src/', pathNot: within([folder, ...BASE, ...allowed]) },
    })),
    {
      name: 'no-cycle',
      severity: 'error',
      from: {},
      to: { circular: true },
    },
    { name: 'resolvable', severity: 'error', from: {}, to: { couldNotResolve: true } },
    {
      name: 'no-dev-dependency',
      severity: 'error',
      // What only the command uses is bundled into it.
      from: { pathNot: within(['cli']) },
      to: { dependencyTypes: ['npm-dev', 'npm-no-pkg'], dependencyTypesNot: ['npm-peer', 'npm'] },
    },
  ],
  options: {
    doNotFollow: { path: 'node_modules' },
    tsPreCompilationDeps: true,
    tsConfig: { fileName: 'tsconfig.json' },
    enhancedResolveOptions: {
      exportsFields: ['exports'],
      conditionNames: ['import', 'node', 'default'],
    },
  },
};
