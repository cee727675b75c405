import { Document, isCollection, isScalar, visit } from 'yaml';

/** The same value in a random style, with numbered comments scattered through it. */
export function restyle(value, random) {
  const pick = (...options) => options[random(options.length)];
  const document = new Document(value, {
    version: '1.1',
    sortMapEntries: pick(true, false),
    aliasDuplicateObjects: true,
  });
  const flowChance = pick(1000, 12, 3);
  visit(document, (key, node) => {
    if (isCollection(node) && random(flowChance) === 0) node.flow = true;
    if (isScalar(node) && typeof node.value === 'string' && key === 'value' && random(5) === 0) {
      node.type = pick('QUOTE_SINGLE', 'QUOTE_DOUBLE', 'BLOCK_LITERAL', 'BLOCK_FOLDED');
    }
  });
  const options = {
    indent: pick(2, 3, 4),
    indentSeq: pick(true, false),
    lineWidth: pick(0, 30, 80),
    minContentWidth: 0,
    directives: false,
  };
  const plain = document.toString({ ...options, flowCollectionPadding: pick(true, false) });
  return { plain, margin: pick('', '', '  '), eol: pick('\n', '\n', '\r\n') };
}

/** Adds comments wherever `keepsMeaning` allows one. */
export function withComments(text, random, keepsMeaning) {
  let lines = text.trimEnd().split('\n');
  const comments = [];
  for (let attempt = 0; attempt < 12; attempt++) {
    const [index, comment] = [random(lines.length), `# note ${attempt}.`];
    const ownLine = [
      ...(random(4) === 0 ? [''] : []),
      ' '.repeat(random(3) === 0 ? random(24) : lines[index].search(/\S|$/)) + comment,
    ];
    const next =
      random(2) === 0
        ? lines.with(index, `${lines[index]} ${comment}`)
        : lines.toSpliced(index + random(2), 0, ...ownLine);
    if (!keepsMeaning(`${next.join('\n')}\n`)) continue;
    lines = next;
    comments.push(comment);
  }
  return { text: `${lines.join('\n')}\n`, comments };
}

/** Adds a part of each kind that a migration moves, renames or removes. */
export function withEverything(crd) {
  const column = {
    name: 'A',
    type: 'string',
    description: 'Several words: enough to fold,\nand a second line.\n',
    JSONPath: '.spec.a',
  };
  const shared = { type: 'object', properties: { cpu: { type: 'string' } } };
  const root = crd.spec.validation?.openAPIV3Schema;
  const validation = root && {
    validation: { openAPIV3Schema: { ...root, properties: { ...root.properties, limits: shared, status: shared } } },
  };
  const spec = {
    ...crd.spec,
    ...validation,
    additionalPrinterColumns: [column],
    subresources: { scale: { specReplicasPath: '.spec.a', statusReplicasPath: '.status.a' } },
  };
  return {
    ...crd,
    metadata: { ...crd.metadata, creationTimestamp: null },
    spec,
    status: { conditions: [], acceptedNames: { kind: '' } },
  };
}
