import { positionFinder } from '../../src/positions.ts';
import { offsetOf } from '../../src/yaml/documents.ts';
import { EditedValue } from '../../src/yaml/edited.ts';
import { defaultTransforms, runTransforms } from '../../transforms/index.ts';
import { readDocuments } from '../support/crds.js';
import { fixtureTests } from '../support/fixtures.js';
import { assert, suite } from '../support/suite.js';

const test = suite('each transform alone');

function runAlone(transform, text, context) {
  const [document] = readDocuments(text);
  const crd = document.root.value;
  const untouched = JSON.stringify(crd);
  const edited = new EditedValue(crd);
  const findings = [];
  for (const step of runTransforms(crd, [transform], context).steps) {
    if (step.op !== 'report') edited.apply(step);
    else findings.push({ ...step, ...positionFinder(text)(offsetOf(document, edited.trace(step.path))) });
  }
  assert.is(JSON.stringify(crd), untouched, 'it changed its input');
  return { text: edited.print(document).text, findings };
}

for (const transform of defaultTransforms) {
  const cases = fixtureTests(test, `test/fixtures/transforms/${transform.name}.txt`, (text, context) =>
    runAlone(transform, text, context),
  );
  test(`${transform.name} has a case that it changes and one that it leaves`, () => {
    const effect = transform.description.startsWith('Changes nothing') ? '>>> findings' : '>>> after';
    assert.is(new Set(cases.map(({ written }) => written.includes(effect))).size, 2);
  });
}

test.run();
