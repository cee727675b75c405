import { current, toYaml } from '../support/crds.js';
import { diceFor } from '../support/dice.js';

// One base with v1 CRDs, and a tree of overlays. Most leave the CRDs alone, and a few give one another form, in which
// a change to the base that is harmless elsewhere can break users.

const FIELDS = '/spec/versions/0/schema/openAPIV3Schema/properties/spec';
const DEPLOYMENT = { apiVersion: 'apps/v1', kind: 'Deployment', metadata: { name: 'manager' }, spec: { replicas: 1 } };
const SERVICE = { apiVersion: 'v1', kind: 'Service', metadata: { name: 'green' } };

function crdOf(group) {
  const properties = {
    size: { type: 'integer', minimum: 1, maximum: 2 },
    count: { type: 'integer', maximum: 9, nullable: true },
    colour: { type: 'string', enum: ['green', 'other', 'a-green'] },
  };
  return current({ type: 'object', properties: { spec: { type: 'object', properties } } }, {}, { group });
}

const onCrd = (target, ...operations) => ({ patches: [{ target, patch: JSON.stringify(operations) }] });
const LEAVING_CRDS = [
  () => ({ namespace: 'team', namePrefix: 'a-' }),
  () => ({ labels: [{ pairs: { tier: 'me' } }] }),
  () => ({ replicas: [{ name: 'manager', count: 2 }] }),
  () => ({ images: [{ name: 'manager', newTag: 'two' }] }),
  () => ({
    patches: [{ target: { kind: 'Deployment' }, patch: '[{"op": "add", "path": "/spec/paused", "value": true}]' }],
  }),
  (target) => onCrd(target, { op: 'add', path: '/metadata/annotations', value: { owner: 'team' } }),
];
const TOUCHING_CRDS = [
  // Each makes the change of one field a change of another.
  (target) =>
    onCrd(target, {
      op: 'copy',
      from: `${FIELDS}/properties/size/maximum`,
      path: `${FIELDS}/properties/count/minimum`,
    }),
  (target) =>
    onCrd(
      target,
      { op: 'add', path: `${FIELDS}/properties/size/maximum`, value: 9 },
      { op: 'add', path: `${FIELDS}/required`, value: ['count'] },
    ),
  (target) => onCrd(target, { op: 'remove', path: `${FIELDS}/properties/count` }),
  (target) =>
    onCrd({ ...target, labelSelector: 'tier=me' }, { op: 'add', path: `${FIELDS}/properties/size/minimum`, value: 2 }),
  (target, write) => {
    const fieldSpecs = [{ kind: target.kind, path: `${FIELDS.slice(1).replace('/0', '')}/properties/colour/enum` }];
    return { namePrefix: 'a-', configurations: [write(toYaml({ nameReference: [{ kind: 'Service', fieldSpecs }] }))] };
  },
];

export function overlayProject(seed) {
  const dice = diceFor(seed);
  const groups = ['example.com', 'example.org'];
  const files = {
    ...Object.fromEntries(groups.map((group) => [`base/${group}.yaml`, toYaml(crdOf(group))])),
    'base/manager.yaml': toYaml(DEPLOYMENT, SERVICE),
    'base/kustomization.yaml': toYaml({ resources: [...groups.map((group) => `${group}.yaml`), 'manager.yaml'] }),
  };
  const directories = ['base'];
  for (let index = 0; index < 4; index++) {
    // Some come before the base in the order of names, and some after it.
    const directory = `${dice.pick('a', 'z')}${index}`;
    const target = {
      kind: 'CustomResourceDefinition',
      ...(dice.chance(60) && { name: `widgets.${dice.pick(...groups)}` }),
    };
    const write = (text) => {
      files[`${directory}/names.yaml`] = text;
      return 'names.yaml';
    };
    const settings = dice.pick(...(dice.chance(30) ? TOUCHING_CRDS : LEAVING_CRDS))(target, write);
    files[`${directory}/kustomization.yaml`] = toYaml({ resources: [`../${dice.pick(...directories)}`], ...settings });
    directories.push(directory);
  }
  return { files, directories };
}
