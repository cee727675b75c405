import { remove, report, set, type Step, type BuiltInTransform } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import { addRules, exclusions, isKnownType } from '../helpers/kinds.js';
import { schemaNodes, type SchemaNode } from '../helpers/schemas.js';
import { compilePattern } from '../plain/go-patterns.js';
import { listAt, stringAt } from '../plain/json.js';

const EVIDENT_TYPES: Record<string, RegExp> = {
  boolean: /^bool(ean)?$/i,
  integer: /^(u?int(8|16|32|64)?|integer|long)$/i,
  number: /^(float(32|64)?|double|decimal|number)$/i,
  string: /^(str|string|text)\b/i,
  array: /^(array|list|slice)$/i,
  object: /^(object|map|dict|struct)$/i,
};

/** The old API server took an unknown type or a broken pattern, then rejected every value. v1 rejects the CRD. */
export const deadRules: BuiltInTransform = {
  name: 'dead-rules',
  description:
    'Gives an unknown type its evident meaning, and removes a pattern that cannot compile. With `--exact`, they go on rejecting every value.',
  link: LINKS.validationSource,
  needs: ['ignored-keys', 'version-schemas'],
  *run(crd, { mode }) {
    // Last first, so that removing a branch shifts nothing that is still to be edited.
    for (const node of schemaNodes(crd).toReversed()) {
      const type = stringAt(node.schema, 'type');
      const pattern = stringAt(node.schema, 'pattern');
      const hasDeadPattern = pattern !== '' && !compilePattern(pattern);
      if (isDeadType(type)) yield* mendType(node, type, hasDeadPattern, mode === 'exact');
      else if (hasDeadPattern) yield* mendPattern(node, mode === 'exact');
    }
  },
};

function* mendType(node: SchemaNode, type: string, hasDeadPattern: boolean, exact: boolean): Iterable<Step> {
  if (/\{\{|\$[({]/.test(type)) {
    const message = 'a template fills in this type, which the migration has to read';
    yield report([...node.path, 'type'], 'error', 'template-blocked', message);
    return;
  }
  if (exact) yield reportKept(node, 'type', `"${type}" is no type`);
  if (isSpareBranch(node) && (exact || !evidentType(type))) {
    yield remove(node.path, 'this branch never matched');
    return;
  }
  if (hasDeadPattern) yield remove([...node.path, 'pattern'], 'RE2 cannot compile it');
  yield* replaceType(node, type, exact);
}

function* mendPattern(node: SchemaNode, exact: boolean): Iterable<Step> {
  if (exact) yield reportKept(node, 'pattern', 'RE2 cannot compile the pattern');
  yield remove([...node.path, 'pattern'], 'RE2 cannot compile it');
  if (exact) yield* addRules(node, [exclusions(['string'])], 'it rejected every string');
}

function reportKept({ path, field }: SchemaNode, keyword: string, fault: string): Step {
  const message = `this rule of ${field || 'the root'} never matched, since ${fault}, and still never does`;
  return report([...path, keyword], 'warning', 'dead-rule-kept', message);
}

function isDeadType(type: string): boolean {
  return type !== '' && type !== 'null' && !isKnownType(type);
}

function evidentType(type: string): string | undefined {
  return Object.entries(EVIDENT_TYPES).find(([, spelling]) => spelling.test(type))?.[0];
}

/** Whether it is one of several alternatives, of which another can match. */
function isSpareBranch({ parent, keyword = '' }: SchemaNode): boolean {
  const isAlternative = keyword === 'anyOf' || keyword === 'oneOf';
  return isAlternative && listAt(parent?.schema, keyword).some((branch) => !isDeadType(stringAt(branch, 'type')));
}

function* replaceType(node: SchemaNode, type: string, exact: boolean): Iterable<Step> {
  const path = [...node.path, 'type'];
  const evident = evidentType(type);
  if (exact) {
    // Some type must stay, or null would start to pass.
    yield set(path, evident ?? 'string', `"${type}" is no type`);
    yield* addRules(node, [{ not: {} }], 'it rejected every value');
  } else if (evident) {
    yield set(path, evident, `"${type}" evidently means ${evident}`);
  } else if (node.inJunctor) {
    // Without its type a branch would match everything, and take the meaning from its siblings.
    yield set(path, 'string', `"${type}" is no type`);
    yield* addRules(node, [{ not: {} }], 'this branch never matched');
  } else {
    yield remove(path, `"${type}" is no type`);
  }
}
