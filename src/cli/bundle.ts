// All that the bundle holds. launch.cts starts one of these.
export { runWorker } from '../commands/migrate/workers/worker.js';
export { runCommand } from './main.js';
