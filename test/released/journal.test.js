import { createHash } from 'node:crypto';
import { migrate } from '../../src/index.ts';
import { beta, toYaml } from '../support/crds.js';
import { cli, contents, scratch } from '../support/files.js';
import { assert, suite } from '../support/suite.js';

const test = suite('a version 1 journal, as 908c0b6 wrote it');

const before = toYaml(beta());
const after = `# from the run that was killed\n${migrate(before).text}`;
const expected = createHash('sha1').update(before).digest('base64');

test('is finished by the next --write', () => {
  const files = [{ path: 'a.yaml', expected }, { path: '../overlay/b.yaml', expected }, { path: 'new.yaml' }];
  const cwd = scratch({
    'base/a.yaml': after,
    'base/a.yaml.crd-migrate-journal': JSON.stringify({ version: 1, files }),
    'base/new.yaml.crd-migrate-new': 'new: true\n',
    'overlay/b.yaml': before,
    'overlay/b.yaml.crd-migrate-new': after,
  });
  assert.is(cli(['--check', '.'], { cwd }).status, 2);
  assert.is(cli(['--write', '.'], { cwd }).status, 0);
  assert.equal(contents(cwd), { 'base/a.yaml': after, 'base/new.yaml': 'new: true\n', 'overlay/b.yaml': after });
});

test.run();
