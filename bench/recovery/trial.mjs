// One client against one fault. The exit code is 0 if it survives.
import { FAULTS } from './faults.mjs';

const [client, title] = process.argv.slice(2);
const { connect } = await import(`../clients/${client}.mjs`);
await FAULTS[title]((servers) => connect(servers, { era: 'legacy' }));
process.exit(0);
