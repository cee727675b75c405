import { dirname, join, normalize } from 'node:path';
import { contents } from './support/files.js';
import { assert, suite } from './support/suite.js';

const test = suite('imports go one way');

const BASE = 'src/(json|limits|findings/.*)|transforms/core/(json|contract|spelling|remembered)';
/** For each part, what it may import besides BASE. The first that matches a file counts. */
const LAYERS = Object.entries({
  'transforms/index': 'transforms/.*',
  'transforms/.*': 'transforms/core/.*',
  'src/(json|limits|findings/.*)': BASE,
  'src/yaml/.*': 'src/yaml/.*',
  'src/kubernetes/.*': 'src/kubernetes/.*',
  'src/verify/.*': 'src/(verify|kubernetes)/.*',
  'src/cli/.*': '.*',
  'src/(index|repo/.*)': '(?!src/cli/).*',
  'src/.*': '(?!src/(cli|repo)/).*',
});
const fits = (pattern, path) => new RegExp(`^(${pattern})\\.[jt]s(on)?$`).test(path);

const imports = ['src', 'transforms'].flatMap((top) =>
  Object.entries(contents(top)).flatMap(([name, text]) =>
    Array.from(text.matchAll(/(?:from |import\()'(\.[^']*)'/g), ([, target]) => [
      join(top, name),
      normalize(join(top, dirname(name), target)),
    ]),
  ),
);

test('each part imports only from those below it', () => {
  const wrong = imports.filter(([file, target]) => {
    const [, allowed] = LAYERS.find(([part]) => fits(part, file));
    return !fits(allowed, target) && !(file.startsWith('src/') && fits(BASE, target));
  });
  assert.ok(imports.length > 100);
  assert.equal(wrong, []);
});

test.run();
