import { remove, report, type BuiltInTransform } from '../core/contract.js';
import { LINKS } from '../core/links.js';
import { objectAt, valueAt, type Path } from '../plain/json.js';

const SERVER_SET = ['creationTimestamp', 'generation', 'managedFields', 'resourceVersion', 'selfLink', 'uid'];
const LAST_APPLIED = 'kubectl.kubernetes.io/last-applied-configuration';

/** What generators and `kubectl get` leave behind makes a re-apply report a change, or fail. */
export const generatedFields: BuiltInTransform = {
  name: 'generated-fields',
  description: 'Removes `status`, server-set metadata and the last-applied annotation.',
  link: LINKS.strategySource,
  needs: [],
  *run(crd) {
    const annotations = Object.keys(objectAt(crd, 'metadata', 'annotations'));
    const paths: Path[] = [
      ...SERVER_SET.map((key) => ['metadata', key]),
      annotations.join() === LAST_APPLIED ? ['metadata', 'annotations'] : ['metadata', 'annotations', LAST_APPLIED],
      ['status'],
    ].filter((path) => valueAt(crd, path) !== undefined);
    if (!paths[0]) return;
    const names = paths.map((path) => path.join('.')).join(', ');
    yield report(paths[0], 'note', 'generated-field-removed', `removed what the API server sets itself: ${names}`);
    for (const path of paths) yield remove(path, 'the API server sets it');
  },
};
