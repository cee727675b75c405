import { RE2JS } from 're2js';
import { remove, report, set, type Step, type Transform } from './core/contract.js';
import { listAt, stringAt } from './core/json.js';
import { addRules, exclusions, isKnownType } from './core/kinds.js';
import { remembered } from './core/remembered.js';
import { schemaNodes, type SchemaNode } from './core/schemas.js';

const EVIDENT_TYPES: Record<string, RegExp> = {
  boolean: /^bool(ean)?$/i,
  integer: /^(u?int(8|16|32|64)?|integer|long)$/i,
  number: /^(float(32|64)?|double|decimal|number)$/i,
  string: /^(str|string|text)\b/i,
  array: /^(array|list|slice)$/i,
  object: /^(object|map|dict|struct)$/i,
};

/** The old server took an unknown type or a broken pattern, then refused every value. v1 refuses the CRD. */
export const deadRules: Transform = {
  name: 'dead-rules',
  *run(crd, { mode }) {
    // Last first, so that removing a branch shifts nothing that is still to be edited.
    for (const node of schemaNodes(crd).toReversed()) {
      const type = stringAt(node.schema, 'type');
      const pattern = stringAt(node.schema, 'pattern');
      const hasDeadType = isDeadType(type);
      const hasDeadPattern = pattern !== '' && !compiles(pattern);
      if (hasDeadType && /\{\{|\$[({]/.test(type)) {
        yield report(
          [...node.path, 'type'],
          'error',
          'template-blocked',
          'a template fills in this type, which the migration has to read',
        );
        continue;
      }
      if (mode === 'exact' && (hasDeadType || hasDeadPattern)) {
        const [keyword, fault] = hasDeadType
          ? ['type', `"${type}" is no type`]
          : ['pattern', 'RE2 cannot compile the pattern'];
        yield report(
          [...node.path, keyword],
          'warning',
          'dead-rule-kept',
          `this rule of ${node.field || 'the root'} never matched, since ${fault}, and still never does`,
        );
      }
      if (hasDeadType && isSpareBranch(node) && (mode === 'exact' || !evidentType(type))) {
        yield remove(node.path, 'this branch never matched');
        continue;
      }
      if (hasDeadPattern) yield remove([...node.path, 'pattern'], 'RE2 cannot compile it');
      if (hasDeadType) yield* replaceType(node, type, mode === 'exact');
      else if (hasDeadPattern && mode === 'exact')
        yield* addRules(node, [exclusions(['string'])], 'it refused every string');
    }
  },
};

function isDeadType(type: string): boolean {
  return type !== '' && type !== 'null' && !isKnownType(type);
}

function evidentType(type: string): string | undefined {
  return Object.entries(EVIDENT_TYPES).find(([, spelling]) => spelling.test(type))?.[0];
}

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
    yield* addRules(node, [{ not: {} }], 'it refused every value');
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

const compiles = remembered((pattern) => {
  try {
    return Boolean(RE2JS.compile(pattern));
  } catch {
    return false;
  }
});
