import { importModule } from '../files/import-module.js';

/** Flags of V8, as they are while the threads work and as they are otherwise. Only Node 20 knows the second. */
const INLINING = { busy: '--no-turbo-inlining', usual: '--turbo-inlining' };
const PATIENCE = { busy: '--interrupt-budget=600000', usual: '--interrupt-budget=135168' };

/**
 * Each thread optimizes the same code for itself, and with every core at work that competes with the work. So the
 * optimizer is told to do less. The flags hold for the whole process, and the function that is returned sets them back.
 */
export async function restrainOptimizer(): Promise<() => void> {
  const { setFlagsFromString } = await importModule<typeof import('node:v8')>('node:v8');
  const flags = process.versions.node.startsWith('20.') ? [INLINING, PATIENCE] : [INLINING];
  for (const { busy } of flags) setFlagsFromString(busy);
  return () => {
    for (const { usual } of flags) setFlagsFromString(usual);
  };
}
