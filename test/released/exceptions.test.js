import { readFileSync, writeFileSync } from 'node:fs';
import { verify } from '../../src/index.ts';
import { BREAKING, crdsOf, UNSHOWN } from '../support/change-cases.js';
import { assert, suite } from '../support/suite.js';

// Users store a `change` in their exceptions. Add to the fixture with UPDATE_FIXTURES=1, and alter no line of it.
const test = suite('a stored exception goes on accepting its change');

const FIXTURE = 'test/fixtures/released/exceptions.json';
const cases = { ...BREAKING, ...UNSHOWN };
const errorsOf = (title, allow) =>
  verify(...crdsOf(cases[title]), { breaking: true, allow }).findings.filter(({ severity }) => severity === 'error');
const stored = JSON.parse(readFileSync(FIXTURE, 'utf8'));

if (process.env.UPDATE_FIXTURES) {
  const kindOf = ({ code, change }) => `${code} ${change.split(':')[0]}`;
  for (const title of Object.keys(cases)) {
    const allow = errorsOf(title).map(({ code, field, change }) => ({ code, field, change }));
    const known = new Set(Object.values(stored).flat().map(kindOf));
    if (allow.every(({ change }) => change) && allow.some((entry) => !known.has(kindOf(entry)))) stored[title] = allow;
  }
  writeFileSync(FIXTURE, `${JSON.stringify(stored, undefined, 2)}\n`);
}

for (const [title, allow] of Object.entries(stored)) {
  test(title, () => {
    assert.equal(errorsOf(title, allow), []);
    const others = allow.map((entry) => ({ ...entry, change: `${entry.change}0` }));
    assert.is(errorsOf(title, others).length, allow.length);
  });
}

test.run();
