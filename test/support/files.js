import { execFile, spawnSync } from 'node:child_process';
import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join, relative, resolve } from 'node:path';

/** The mutation run gives a command of its own. */
export const BIN = resolve(process.env.CRD_MIGRATE_BIN ?? 'dist/bin/crd-migrate.js');

const folders = [];
process.on('exit', () => {
  for (const folder of folders) rmSync(folder, { recursive: true, force: true });
});

/** A temporary folder with these files. */
export function scratch(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'crd-migrate-test-'));
  folders.push(folder);
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  return folder;
}

export function copyOf(source) {
  const folder = scratch();
  cpSync(source, folder, { recursive: true });
  return folder;
}

/** Every file under a folder, by its relative path. */
export function contents(folder) {
  const files = readdirSync(folder, { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
  const paths = files.map((entry) => join(entry.parentPath, entry.name)).filter((path) => !path.includes('/.git/'));
  return Object.fromEntries(paths.toSorted().map((path) => [relative(folder, path), readFileSync(path, 'utf8')]));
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

export function committed(folder) {
  git(folder, 'init', '-q');
  git(folder, 'add', '-A');
  git(folder, 'commit', '-qm', 'Start');
  return folder;
}

/** The files that a commit of the working tree would hold. */
export function freshClone() {
  const clone = scratch();
  const names = git('.', 'ls-files', '-z', '--cached', '--others', '--exclude-standard').split('\0');
  for (const name of names.filter(existsSync)) cpSync(name, join(clone, name));
  return committed(clone);
}
