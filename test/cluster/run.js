import { runTests } from '../support/runner.js';
import { installTools, startServers } from './servers.js';

const tools = installTools();
process.env.CRD_MIGRATE_CLUSTER = JSON.stringify({ tools, servers: await startServers(tools) });
await runTests('test/cluster', { filter: process.argv[2] });
process.exit();
