import { migrate } from '../../src/index.ts';
import { fixtureTests } from '../support/fixtures.js';
import { suite } from '../support/suite.js';

const test = suite('whole files');

for (const name of ['styles', 'holders', 'templates']) fixtureTests(test, `test/fixtures/${name}.txt`, migrate);

test.run();
