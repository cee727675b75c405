import { importModule } from '../../files/import-module.js';

/** A flag of V8, with its value during a large run and its value otherwise. */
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

/** Sets the flags back, since they hold for the whole process. */
type Reset = () => void;

export function tuneEngineForThreads(): Promise<Reset> {
  return setFlags(process.versions.node.startsWith('20.') ? [INLINING, PATIENCE] : [INLINING]);
}

/** It has to come before the files are read, since each collection sets the size at which the next one starts. */
export function limitHeapGrowth(): Promise<Reset> {
  return setFlags([HEAP_GROWTH]);
}

async function setFlags(flags: readonly Flag[]): Promise<Reset> {
  const { setFlagsFromString } = await importModule<typeof import('node:v8')>('node:v8');
  for (const { name, busy } of flags) setFlagsFromString(`--${name}=${busy}`);
  return () => {
    for (const { name, usual } of flags) setFlagsFromString(`--${name}=${usual}`);
  };
}
