import { isDeepStrictEqual } from 'node:util';
import fc from 'fast-check';
import { parse } from 'yaml';
import { migrate, migrateCrd } from '../../src/index.ts';
import { betaCrd, randomness } from '../support/arbitraries.js';
import { fromYaml } from '../support/crds.js';
import { ALLOW_LOSSES } from '../support/outcomes.js';
import { restyle, withComments, withEverything } from '../support/restyle.js';
import { assert, suite } from '../support/suite.js';

const test = suite('any style');

function reads(text, value) {
  try {
    return isDeepStrictEqual(fromYaml(text), [value]) && isDeepStrictEqual(parse(text, { version: '1.1' }), value);
  } catch {
    return false;
  }
}

test('a restyled CRD migrates to the same meaning, and every comment survives', () => {
  const property = fc.property(betaCrd.map(withEverything), fc.nat(), (crd, seed) => {
    const random = randomness(seed);
    const { plain, margin, eol } = restyle(crd, random);
    fc.pre(reads(plain, crd));
    const expected = migrateCrd(fromYaml(plain)[0], { allow: ALLOW_LOSSES });
    fc.pre(expected.status === 'migrated');
    const { text, comments } = withComments(plain, random, (candidate) => reads(candidate, crd));
    const input = text.replaceAll(/^(?=.)/gm, margin).replaceAll('\n', eol);
    const result = migrate(input, { allow: ALLOW_LOSSES });
    assert.is(
      result.status,
      'migrated',
      `${JSON.stringify(result.findings.filter(({ severity }) => severity === 'error'))}\n${input}`,
    );
    assert.ok(isDeepStrictEqual(fromYaml(result.text), [expected.crd]), `another meaning:\n${input}`);
    assert.equal(
      comments.filter((comment) => !result.text.includes(comment)),
      [],
      `lost comments:\n${input}`,
    );
    assert.not.match(result.text, eol === '\n' ? /\r/ : /[^\r]\n/);
    assert.is(migrate(result.text).status, 'unchanged');
  });
  fc.assert(property, {
    seed: Number(process.env.SEED ?? 1),
    numRuns: Number(process.env.SCHEMAS ?? 80),
    endOnFailure: true,
    includeErrorInReport: true,
  });
});

test.run();
