import { runTests } from './support/runner.js';

const [folder = 'test', filter] = process.argv.slice(2);
await runTests(folder, { filter });
