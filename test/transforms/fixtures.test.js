import { replaySteps } from '../../src/document/convert.ts';
import { Edited } from '../../src/document/edited.ts';
import { locate } from '../../src/migrate.ts';
import { positionFinder } from '../../src/yaml/documents.ts';
import { defaultTransforms, runTransforms } from '../../transforms/index.ts';
import { readDocuments } from '../support/crds.js';
import { fixtureTests } from '../support/fixtures.js';
import { assert, suite } from '../support/suite.js';

const test = suite('each transform alone');

function runAlone(transform, text, context) {
  const [document] = readDocuments(text);
  const untouched = structuredClone(document.root.value);
  const edited = new Edited(document.root.value);
  const { steps } = runTransforms(document.root.value, [transform], context);
  const reports = replaySteps(steps, { toDocument: (path) => path }, edited);
  assert.is(JSON.stringify(document.root.value), JSON.stringify(untouched), 'it changed its input');
  return { text: edited.print(document).text, findings: locate(reports, document, { position: positionFinder(text) }) };
}

for (const transform of defaultTransforms) {
  const cases = fixtureTests(test, `test/fixtures/transforms/${transform.name}.txt`, (text, context) =>
    runAlone(transform, text, context),
  );
  test(`${transform.name} has a case that it changes and one that it leaves`, () => {
    assert.is(new Set(cases.map(({ written }) => written.includes('>>> after'))).size, 2);
  });
}

test.run();
