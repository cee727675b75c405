// All that the one bundle holds. The build writes a small entry file for each of these.
export * as transforms from '../../transforms/index.js';
export * as library from '../index.js';
export { runInWorker } from '../run/threads/worker.js';
export { runCommand } from './main.js';
