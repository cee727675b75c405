import { cpSync, existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { migratePaths } from '../../src/index.ts';
import { contents, copyOf } from './files.js';
import { assert } from './suite.js';

// A case is a directory. `before/` is a project, `after/` has the files that `--exact --write` changes or adds, and
// `findings.txt` what it reports. A blocked case has `advice/`, with the files of a user who did as they were told.
// UPDATE_FIXTURES=1 rewrites `after/` and `findings.txt`.

export function casesIn(top) {
  return readdirSync(top).map((name) => ({
    name,
    path: join(top, name),
    isBlocked: existsSync(join(top, name, 'advice')),
  }));
}

export async function migrateProject(directory, options) {
  const before = contents(directory);
  const { files } = await migratePaths([directory], { exact: true, write: true, build: false, ...options });
  const findings = files.flatMap(({ path, findings: found }) =>
    found.map((each) => ({ ...each, path: relative(directory, path) })),
  );
  const changed = Object.entries(contents(directory)).filter(([name, text]) => before[name] !== text);
  return {
    findings,
    errors: findings.filter(({ severity }) => severity === 'error'),
    changed: Object.fromEntries(changed),
  };
}

export function withAdviceFollowed(path) {
  const directory = copyOf(join(path, 'before'));
  cpSync(join(path, 'advice'), directory, { recursive: true });
  return directory;
}

function updateCase(path, changed, report) {
  rmSync(join(path, 'after'), { recursive: true, force: true });
  rmSync(join(path, 'findings.txt'), { force: true });
  const files = Object.entries(changed).map(([name, text]) => [join(path, 'after', name), text]);
  for (const [file, text] of report ? [...files, [join(path, 'findings.txt'), report]] : files) {
    mkdirSync(dirname(file), { recursive: true });
    writeFileSync(file, text);
  }
}

export function projectTests(test, top) {
  for (const { name, path, isBlocked } of casesIn(top)) {
    test(name, async () => {
      const directory = copyOf(join(path, 'before'));
      const { findings, errors, changed } = await migrateProject(directory);
      const report = findings.map((each) => `${each.path}:${each.line ?? ''} ${each.severity} ${each.code}\n`).join('');
      if (process.env.UPDATE_FIXTURES) updateCase(path, changed, report);

      const [after, listed] = [join(path, 'after'), join(path, 'findings.txt')];
      assert.equal(changed, existsSync(after) ? contents(after) : {});
      assert.fixture(report, existsSync(listed) ? readFileSync(listed, 'utf8') : '');
      assert.is(errors.length > 0, isBlocked);

      const next = await migrateProject(isBlocked ? withAdviceFollowed(path) : directory);
      assert.equal(next.errors, []);
      assert.equal(isBlocked ? changed : next.changed, {});
    });
  }
}
