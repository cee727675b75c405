import { existsSync, readFileSync } from 'node:fs';
import { builtinModules } from 'node:module';
import { build } from 'esbuild';
import { contents } from '../support/files.js';
import { assert, suite } from '../support/suite.js';

const test = suite('what the package holds of others');

const packageOf = (path) => /^(@[^/]+\/)?[^/]+/.exec(path)[0];

test('each package in the bundle has its whole licence in the notices', async () => {
  const notices = readFileSync('dist/bin/THIRD-PARTY-NOTICES.txt', 'utf8');
  const options = { bundle: true, platform: 'node', write: false, metafile: true, logLevel: 'silent' };
  const { metafile } = await build({ ...options, entryPoints: ['src/cli/bundle.ts'] });
  const names = new Set(
    Object.keys(metafile.inputs).flatMap((path) => path.split('node_modules/').slice(1).map(packageOf)),
  );
  assert.ok(names.has('commander'));
  for (const name of names) {
    const file = ['LICENSE', 'LICENSE.md', 'license', 'LICENSE-MIT', 'LICENSE.txt']
      .map((each) => `node_modules/${name}/${each}`)
      .find(existsSync);
    assert.match(notices, `== ${name} `);
    assert.match(notices, readFileSync(file, 'utf8').trim());
  }
});

test('the library imports the declared dependencies, and no others', () => {
  const modules = Object.entries(contents('dist')).filter(([name]) => !name.startsWith('bin/') && name.endsWith('.js'));
  const imported = modules.flatMap(([, text]) =>
    Array.from(text.matchAll(/^import .* from '([^.].*)';$/gm), ([, path]) => packageOf(path)),
  );
  const names = new Set(imported.filter((name) => !builtinModules.includes(name.replace('node:', ''))));
  assert.equal(
    [...names].toSorted((a, b) => (a < b ? -1 : 1)),
    Object.keys(JSON.parse(readFileSync('package.json', 'utf8')).dependencies),
  );
  assert.not(imported.includes('node:v8'));
});

test.run();
