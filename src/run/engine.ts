import { importModule } from '../files/import-module.js';

/** A flag of V8, with its value while the threads work and its value otherwise. */
interface Flag {
  name: string;
  busy: number;
  usual: number;
}

// Each thread optimizes the same code for itself, and with every core at work that competes with the work. So the
// optimizer inlines only the smallest functions, and starts later. Only Node 20 knows the second flag.
const INLINING: Flag = { name: 'max-inlined-bytecode-size-cumulative', busy: 0, usual: 920 };
const PATIENCE: Flag = { name: 'interrupt-budget', busy: 400_000, usual: 67_584 };
// Left alone, each heap grows to four times what it holds before it is collected.
const HEAP_GROWTH: Flag = { name: 'heap-growing-percent', busy: 40, usual: 0 };

/** The flags hold for the whole process, so the function that is returned sets them back. */
export async function tuneEngineForThreads(): Promise<() => void> {
  const { setFlagsFromString } = await importModule<typeof import('node:v8')>('node:v8');
  const flags = [INLINING, HEAP_GROWTH, ...(process.versions.node.startsWith('20.') ? [PATIENCE] : [])];
  for (const { name, busy } of flags) setFlagsFromString(`--${name}=${busy}`);
  return () => {
    for (const { name, usual } of flags) setFlagsFromString(`--${name}=${usual}`);
  };
}
