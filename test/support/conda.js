import { execFileSync } from 'node:child_process';
import { existsSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import { join } from 'node:path';

const CACHE = join(process.env.XDG_CACHE_HOME ?? join(homedir(), '.cache'), 'crd-migrate');

/** The directory whose bin/ has the programs of these packages. They are installed once. */
export function installFromCondaForge(name, packages) {
  const directory = join(CACHE, name);
  const stamp = `${directory}.installed`;
  if (existsSync(stamp) && readFileSync(stamp, 'utf8') === packages.join()) return directory;
  try {
    rmSync(directory, { recursive: true, force: true });
    execFileSync('micromamba', ['create', '-q', '-y', '-p', directory, '-c', 'conda-forge', ...packages], {
      stdio: 'inherit',
    });
  } catch (cause) {
    throw new Error(`Cannot install ${packages.join(', ')} with micromamba.`, { cause });
  }
  writeFileSync(stamp, packages.join());
  return directory;
}
