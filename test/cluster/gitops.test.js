import { join } from 'node:path';
import { repositoryTests } from '../support/gitops.js';
import { binWith } from '../support/programs.js';
import { assert, suite } from '../support/suite.js';
import { tools } from './client.js';

const test = suite('validate on a GitOps repository, with the real programs');

repositoryTests(test, assert, `${join(tools, 'new/bin')}:${binWith()}`);

test.run();
