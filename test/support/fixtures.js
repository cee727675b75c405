import { readFileSync, writeFileSync } from 'node:fs';
import { assert } from './suite.js';

// A fixture file holds cases. Each is "=== title", with options as JSON after a "|", then the input, then
// ">>> after" with the output if it differs, then ">>> findings" with "line severity code" for each, if any.
// UPDATE_FIXTURES=1 rewrites all but the inputs.

function render(heading, before, { text, findings }) {
  const after = text === before ? '' : text === undefined ? '>>> blocked\n' : `>>> after\n${text}`;
  const listed = findings.map(({ line, severity, code }) => `${line} ${severity} ${code}\n`).join('');
  return `=== ${heading}\n${before}${after}${listed && `>>> findings\n${listed}`}`;
}

/** Registers a test for each case: exact bytes, the findings, and that a second run changes nothing. */
export function fixtureTests(test, file, convert) {
  const cases = readFileSync(file, 'utf8')
    .split(/^(?==== )/m)
    .map((written) => {
      const [, heading, before] = /^=== (.*)\n([^]*?)(?=^>>> |$(?![^]))/m.exec(written);
      const [title, options = '{}'] = heading.split(' | ');
      return { written, heading, before, title, run: (text) => convert(text, JSON.parse(options)) };
    });
  if (process.env.UPDATE_FIXTURES) {
    for (const each of cases) each.written = render(each.heading, each.before, each.run(each.before));
    writeFileSync(file, cases.map(({ written }) => written).join(''));
  }
  for (const { written, heading, before, title, run } of cases) {
    test(`${file}: ${title}`, () => {
      const result = run(before);
      assert.fixture(render(heading, before, result), written);
      if (result.text) assert.fixture(run(result.text).text, result.text, 'a second run changed it');
    });
  }
  return cases;
}
