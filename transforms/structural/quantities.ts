import { remove, report, set, type BuiltInTransform } from '../core/contract.js';
import { stringAt } from '../core/json.js';
import { fieldNodes, INT_OR_STRING, PRESERVE, type SchemaNode } from '../core/schemas.js';

const RESOURCE_LISTS = new Set(
  'limits requests hard used overhead capacity allocatable podFixed defaultRequest maxLimitRequestRatio minAllowed maxAllowed allocatedResources'.split(
    ' ',
  ),
);
/** Names that mean a resource list only in a LimitRange item. */
const LIMIT_RANGE_LISTS = new Set(['max', 'min', 'default']);
const RESOURCE_NAMES = new Set(['cpu', 'memory', 'storage', 'ephemeral-storage']);
const QUANTITY_FIELDS = new Set(['sizeLimit', 'divisor']);
/** The suffixes as controller-gen and apimachinery write them. A pattern that only resembles these is the field's own. */
const QUANTITY_PATTERN = /\[KMGTPE\]i\)?\|\[numkMGTPE\]|\[eEinumkKMGTP\]/;
const SUGGESTIVE_NAME = /^(cpu|memory|storage)$|^(cpu|memory|mem|storage|disk|volume)(Size|Limit|Request|Capacity)s?$/;

/** A deliberate change: a `resource.Quantity` takes `2` as well as `"2"`, whatever old generators wrote. */
export const quantities: BuiltInTransform = {
  name: 'quantities',
  description: 'Makes quantities int-or-string. Not with `--exact`.',
  needs: ['dead-rules'],
  *run(crd, { mode, quantities: named }) {
    if (mode === 'exact') return;
    for (const node of fieldNodes(crd)) {
      const { schema, path, field } = node;
      if (schema.type !== 'string' || schema[INT_OR_STRING]) continue;
      const hasOwnRule = schema.enum || schema.format || schema.pattern;
      const isQuantity = QUANTITY_PATTERN.test(stringAt(schema, 'pattern')) || (isInQuantityPlace(node) && !hasOwnRule);
      if (named.some((name) => isNamed(field, name)) || (isQuantity && !schema.enum && !schema.format)) {
        yield remove([...path, 'type'], 'int-or-string stands for the type');
        if (schema[PRESERVE]) yield remove([...path, PRESERVE], 'int-or-string cannot have it');
        yield set([...path, INT_OR_STRING], true, 'it is a quantity');
      } else if (isInQuantityPlace(node) || SUGGESTIVE_NAME.test(node.name ?? '')) {
        const message = `${field} stays a string; if the controller reads it as a resource.Quantity, name it with --quantity`;
        yield report(path, 'note', 'quantity-suggested', message);
      }
    }
  },
};

function isInQuantityPlace({ keyword, name = '', parent }: SchemaNode): boolean {
  const parentName = parent?.name ?? '';
  if (keyword === 'additionalProperties') {
    const inLimitRange = parent?.parent?.keyword === 'items' && parent.parent.parent?.name === 'limits';
    return RESOURCE_LISTS.has(parentName) || (inLimitRange && LIMIT_RANGE_LISTS.has(parentName));
  }
  return QUANTITY_FIELDS.has(name) || (RESOURCE_NAMES.has(name) && ['limits', 'requests'].includes(parentName));
}

/** A name with a leading dot is a whole path, any other is the end of one. A map or a list stands for its values. */
function isNamed(field: string, name: string): boolean {
  const forms = [field, field.replace(/(\.\*|\[\*\])$/, '')].map(withoutIndexes);
  const wanted = withoutIndexes(name);
  return forms.some((form) => (name.startsWith('.') ? form === wanted : form.endsWith(`.${wanted}`)));
}

function withoutIndexes(field: string): string {
  return field.replaceAll(/\[(\*|\d*)\]/g, '');
}
