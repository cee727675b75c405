// Mirrors apiextensions-apiserver: pkg/apiserver/schema/defaulting/validation.go, and the rules on defaults in
// pkg/apis/apiextensions/validation/validation.go.
import isEqual from 'lodash/isEqual.js';
import { toField } from '../../json.js';
import { shownRule, validateRules } from '../cel/validate-rules.js';
import type { Complain } from '../schema/problems.js';
import { prune, pruningOf, RESOURCE_FIELDS } from '../schema/prune.js';
import { Correlation } from '../schema/ratcheting.js';
import { mapValues, subschemas, type Schema } from '../schema/schema.js';
import { violations } from '../schema/validate-value.js';

/** The API server does not look at the defaults below `additionalProperties`. */
export function checkDefaults(schema: Schema, complain: Complain, isInMetadata = false): void {
  if (schema.default !== undefined) checkDefault(schema, complain, isInMetadata);
  if (schema.items) checkDefaults(schema.items, complain, isInMetadata);
  for (const [name, field] of schema.properties ?? [])
    checkDefaults(field, complain, isInMetadata || (schema.embeddedResource === true && name === 'metadata'));
}

function checkDefault(schema: Schema, complain: Complain, isInMetadata: boolean): void {
  const at = [...schema.at, 'default'];
  const value = schema.default ?? null;
  // A default has to pass as a new value, and as an update of itself.
  const updates = [undefined, new Correlation(schema, value, value)];
  // List types are checked on objects only.
  const ofSchema = violations(schema, value).filter(({ keyword }) => keyword !== 'listType');
  const ofRules = ofSchema.length > 0 ? [] : updates.map((update) => validateRules(schema, value, update));
  const [violation] = [...ofSchema, ...ofRules.flatMap((results) => results.violations)];
  // A rule that does not compile here is reported as that.
  const open = ofRules.flatMap(({ undecided }) => undecided).find(({ compiled }) => compiled.expression);
  if (violation) complain(at, `${toField(violation.path)} ${violation.message}`.trim());
  else if (!isInMetadata && !isEqual(prune(pruningOf(schema, false), value), value))
    complain(at, 'must have no undeclared fields');
  else if (open)
    complain(at, `may break the rule "${shownRule(open)}", which the model cannot evaluate on it`, 'undecided');
}

/** The limits on the schemas of apiVersion, kind and metadata, at the root or in an embedded resource. */
export function checkResourceMeta(resource: Schema, isRoot: boolean, complain: Complain): void {
  const visit = (schema: Schema, forbidsDefaults: boolean): void => {
    if (forbidsDefaults && schema.default !== undefined)
      complain([...schema.at, 'default'], 'is not allowed in the apiVersion, kind or metadata of a resource');
    if (schema.embeddedResource) complain(schema.at, 'cannot embed a resource inside the metadata of another');
    for (const inner of subschemas(schema)) visit(inner, forbidsDefaults || inner === mapValues(schema));
  };
  for (const name of RESOURCE_FIELDS) {
    const field = resource.properties?.get(name);
    if (field) visit(field, isRoot);
  }
}
