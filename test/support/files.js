import { execFile, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';

/** The mutation run gives a command of its own. */
export const BIN = resolve(process.env.CRD_MIGRATE_BIN ?? 'dist/bin/crd-migrate.js');

const directories = [];
process.on('exit', () => {
  for (const directory of directories) rmSync(directory, { recursive: true, force: true });
});

/** A temporary directory with these files. */
export function scratch(files = {}) {
  const directory = mkdtempSync(join(tmpdir(), 'crd-migrate-test-'));
  directories.push(directory);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    writeFileSync(join(directory, name), content);
  }
  return directory;
}

export function copyOf(source) {
  const directory = scratch();
  cpSync(source, directory, { recursive: true });
  return directory;
}

/** Every file under a directory, by its relative path. */
export function contents(directory) {
  const files = readdirSync(directory, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => join(entry.parentPath, entry.name)).filter((path) => !path.includes('/.git/'));
  return Object.fromEntries(paths.toSorted().map((path) => [relative(directory, path), readFileSync(path, 'utf8')]));
}

/** Runs the built command. */
export function cli(args, { node = [], ...options } = {}) {
  return spawnSync(process.execPath, [...node, BIN, ...args], { encoding: 'utf8', maxBuffer: 1e8, ...options });
}

/** The same, for runs that have to overlap. */
export function cliLater(args, options) {
  return new Promise((done) => {
    execFile(process.execPath, [BIN, ...args], options, (error, stdout) => done({ status: error?.code ?? 0, stdout }));
  });
}

export function git(cwd, ...args) {
  const { status, stdout, stderr } = spawnSync(
    'git',
    ['-c', 'user.name=test', '-c', 'user.email=test@example.com', ...args],
    { cwd, encoding: 'utf8' },
  );
  if (status !== 0) throw new Error(stderr);
  return stdout;
}

export function committed(directory) {
  git(directory, 'init', '-q');
  git(directory, 'add', '-A');
  git(directory, 'commit', '-qm', 'Start');
  return directory;
}

/** The files that a commit of the working tree would hold. */
export function freshClone() {
  const clone = scratch();
  const names = git('.', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const name of names.filter(existsSync)) cpSync(name, join(clone, name));
  return committed(clone);
}
