// All that the bundle holds. launch.cts starts one of these.
export { runWorker } from '../run/workers/worker.js';
export { runCommand } from './main.js';
