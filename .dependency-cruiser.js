/** What each folder of src/ may import besides itself. `index` is the public API. */
const LAYERS = {
  core: [],
  transports: ['core'],
  session: ['core', 'transports'],
  connection: ['core'],
  operators: ['core'],
  handlers: ['core'],
  client: ['core', 'transports', 'session', 'connection', 'operators', 'handlers'],
  config: ['index'],
  chat: ['index'],
  adapters: ['index'],
  store: ['index'],
  cli: ['index', 'config/index'],
  testing: ['index', 'core', 'chat/index'],
};

const within = (names) => `^src/(${names.join('|')})(/|\\.ts$)`;

export default {
  forbidden: [
    ...Object.entries(LAYERS).map(([folder, allowed]) => ({
      name: `layer-${folder}`,
      severity: 'error',
      from: { path: within([folder]) },
      to: { path: '^src/', pathNot: within([folder, ...allowed]) },
    })),
    {
      name: 'no-run-time-cycle',
      severity: 'error',
      from: {},
      to: { circular: true, viaOnly: { dependencyTypesNot: ['type-only'] } },
    },
    { name: 'resolvable', severity: 'error', from: {}, to: { couldNotResolve: true } },
    {
      name: 'no-dev-dependency',
      severity: 'error',
      from: {},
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
