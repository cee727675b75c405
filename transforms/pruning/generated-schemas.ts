import { report, type BuiltInTransform } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import { isFreeForm } from '../helpers/in-use.js';
import { fieldNodes, schemaRoots } from '../helpers/schemas.js';
import { stringAt, valueAt, type JsonObject } from '../plain/json.js';

const VERSION = ['metadata', 'annotations', 'controller-gen.kubebuilder.io/version'];
const OLD_LABEL = ['metadata', 'labels', 'controller-tools.k8s.io'];
/** The comment on TypeMeta in apimachinery, which every generator copies. */
const FROM_GO = /^APIVersion defines the versioned schema/;

/** A schema that was made from Go types declares all that the controller reads, and will be made again. */
export const generatedSchemas: BuiltInTransform = {
  name: 'generated-schemas',
  description:
    'Changes nothing. Says where a schema was generated from Go types, so that `--prune` is probably wanted.',
  link: LINKS.fieldPruning,
  needs: ['version-schemas'],
  *run(crd, { mode, keptUnknownFields }) {
    if (mode === 'prune' || !keptUnknownFields || !isGenerated(crd)) return;
    if (fieldNodes(crd).every(isFreeForm)) return;
    const message =
      'this schema was generated from Go types, so --prune is probably what you want; make the generator write v1 too, or its next run undoes the migration';
    yield report(['spec'], 'note', 'prune-suggested', message);
  },
};

function isGenerated(crd: JsonObject): boolean {
  const descriptions = schemaRoots(crd).map(({ schema }) =>
    stringAt(schema, 'properties', 'apiVersion', 'description'),
  );
  return (
    [VERSION, OLD_LABEL].some((path) => valueAt(crd, path) !== undefined) ||
    descriptions.some((text) => FROM_GO.test(text))
  );
}
