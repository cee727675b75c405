import isEqual from 'lodash/isEqual.js';
import { remove, report, set, type BuiltInTransform, type Edit } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import { exclusions, giveType, isTyped } from '../helpers/kinds.js';
import { quantityEvidence } from '../helpers/quantity-evidence.js';
import { fieldNodes, INT_OR_STRING, PRESERVE, type SchemaNode } from '../helpers/schemas.js';
import { isNamedBy } from '../plain/field-names.js';

/** What type-unions writes for a choice between a string and a number. */
const STRING_OR_NUMBER = Object.entries(exclusions(['array', 'object', 'boolean']));

/** A deliberate change: a `resource.Quantity` takes `2` as well as `"2"`, whatever old generators wrote. */
export const quantities: BuiltInTransform = {
  name: 'quantities',
  description: 'Makes quantities int-or-string. Not with `--exact`.',
  link: LINKS.intOrString,
  needs: ['dead-rules'],
  *run(crd, { mode, quantities: named, samples, isValidV1 }) {
    if (mode === 'exact') return;
    for (const node of fieldNodes(crd)) {
      const { schema, path, field } = node;
      const isNamed = named.length > 0 && isNamedBy(named, field);
      if (isNamed && isStringOrNumber(node)) yield* replaceBounds(node);
      if (schema.type !== 'string' || schema[INT_OR_STRING]) continue;

      // Whoever wrote a string in v1 could have written int-or-string.
      const evidence = isValidV1 ? 'none' : quantityEvidence(node, samples);
      if (isNamed || evidence === 'enough') {
        yield remove([...path, 'type'], 'int-or-string stands for the type');
        if (schema[PRESERVE]) yield remove([...path, PRESERVE], 'int-or-string cannot have it');
        yield set([...path, INT_OR_STRING], true, 'it is a quantity');
      } else if (evidence === 'some') {
        const message = `${field} stays a string; if the controller reads it as a resource.Quantity, name it with --quantity`;
        yield report(path, 'note', 'quantity-suggested', message);
      }
    }
  },
};

function isStringOrNumber({ schema }: SchemaNode): boolean {
  return !isTyped(schema) && STRING_OR_NUMBER.every(([keyword, value]) => isEqual(schema[keyword], value));
}

function replaceBounds(node: SchemaNode): Edit[] {
  const reason = 'it was named as int-or-string';
  const removals = STRING_OR_NUMBER.map(([keyword]) => remove([...node.path, keyword], reason));
  return [...removals, ...giveType(node, ['integer', 'string'], reason)];
}
