import { runTests } from './support/runner.js';

const [directory = 'test', filter] = process.argv.slice(2);
await runTests(directory, { filter });
