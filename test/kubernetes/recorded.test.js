import { readFileSync } from 'node:fs';
import { validateCrd } from '../../src/kubernetes/crd/validate-crd.ts';
import { modelledObject } from '../support/generated/histories.js';
import { assert, suite } from '../support/suite.js';

const test = suite("a real server's recorded answers");

const lines = readFileSync('test/fixtures/histories.jsonl', 'utf8').trim().split('\n');

for (const { crds, histories } of lines.map((line) => JSON.parse(line))) {
  test(crds[0].spec.group, () => {
    const decoded = crds.map((crd) => validateCrd(crd));
    assert.equal(
      decoded.flatMap(({ problems }) => problems),
      [],
    );
    for (const halves of histories) {
      const send = modelledObject();
      for (const [half, steps] of halves.entries())
        for (const { answer, ...step } of steps)
          assert.equal(send(decoded[half].crd, step), answer, JSON.stringify(step));
    }
  });
}

test.run();
