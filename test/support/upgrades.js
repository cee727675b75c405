import { current, widget, XP } from './crds.js';

// Upgrades of a CRD. Each has the two CRDs, the spec of stored objects, and what `impact` finds for each, as
// "code field". A status may follow. The cluster suite checks that it comes true.

const whole = (more) => ({ type: 'integer', ...more });
const text = (more) => ({ type: 'string', ...more });
const object = (properties, more) => ({ type: 'object', properties, ...more });
const ruled = (schema, rule) => ({ ...schema, 'x-kubernetes-validations': [{ rule }] });
const ofSpec = (spec) => current(object({ spec }));
const version = (name, spec, more) => ({
  name,
  served: true,
  storage: false,
  schema: { openAPIV3Schema: object({ spec }) },
  ...more,
});
const ofVersions = (...versions) => current({}, {}, { versions });
const ofStatus = (spec, phase) =>
  current(object({ spec, status: object({ phase }) }), { subresources: { status: {} } });
const STORED = { storage: true };
const SIZE = object({ size: whole() });
const BOTH = object({ size: whole(), note: text() });

export const UPGRADES = {
  'a field goes, and a bound comes': [
    ofSpec(BOTH),
    ofSpec(object({ size: whole({ maximum: 5 }) })),
    [
      [{ size: 1 }, []],
      [{ size: 1, note: 'secret' }, ['object-loses-data .spec.note']],
      [{ size: 9 }, ['object-not-creatable .spec.size']],
      [{ size: 9, note: 'secret' }, ['object-loses-data .spec.note', 'object-not-creatable .spec.size']],
    ],
  ],
  'pruning begins, in lists too': [
    ofSpec(object({ ports: { type: 'array', items: object({ port: whole() }, XP) } })),
    ofSpec(object({ ports: { type: 'array', items: object({ port: whole() }) } })),
    [[{ ports: [{ port: 1 }, { port: 2, name: 'secret' }] }, ['object-loses-data .spec.ports[1].name']]],
  ],
  'a null is dropped': [
    ofSpec(object({ size: whole({ nullable: true }) })),
    ofSpec(SIZE),
    [[{ size: null }, ['object-loses-data .spec.size']]],
  ],
  'a default comes': [
    ofSpec(SIZE),
    ofSpec(object({ size: whole({ default: 3 }) })),
    [
      [{}, ['object-defaulted .spec.size']],
      [{ size: 1 }, []],
    ],
  ],
  'a rule on the root is never ratcheted': [
    ofSpec(SIZE),
    current(ruled(object({ spec: SIZE }), 'self.spec.size < 5')),
    [[{ size: 9 }, ['object-not-creatable .', 'object-stuck .']]],
  ],
  'a transition rule rejects an unchanged value': [
    ofSpec(SIZE),
    ofSpec(object({ size: ruled(whole(), 'self == oldSelf && self < 5') })),
    [[{ size: 9 }, ['object-stuck .spec.size']]],
  ],
  'another type stops server-side apply': [
    ofSpec(SIZE),
    ofSpec(object({ size: text() })),
    [[{ size: 9 }, ['object-not-creatable .spec.size', 'object-stuck .spec.size']]],
  ],
  'a field becomes required': [
    ofSpec(SIZE),
    ofSpec({ ...SIZE, required: ['size'] }),
    [[{}, ['object-not-creatable .spec']]],
  ],
  'the next write stores it in a version that lacks a field': [
    ofVersions(version('v1', BOTH, STORED)),
    ofVersions(version('v1', BOTH), version('v2', SIZE, STORED)),
    [
      [{ note: 'secret' }, ['object-loses-data .spec.note']],
      [{ size: 1 }, []],
    ],
  ],
  'its version is no longer served': [
    ofVersions(version('v1', SIZE, STORED), version('v2', SIZE)),
    ofVersions(version('v1', SIZE, { served: false }), version('v2', SIZE, STORED)),
    [[{ size: 1 }, ['object-not-served .apiVersion']]],
  ],
  'a status is narrowed, and its controller leaves it alone': [
    ofStatus(SIZE, text()),
    ofStatus(SIZE, text({ enum: ['Cold'] })),
    [[{ size: 1 }, [], { phase: 'Lit' }]],
  ],
  'a rule of the spec runs on a write to the status': [
    ofStatus(SIZE, text()),
    ofStatus(ruled(SIZE, 'self.size < 5'), text()),
    [[{ size: 9 }, ['object-not-creatable .spec'], { phase: 'Lit' }]],
  ],
  'a transition rule of the status rejects an unchanged value': [
    ofStatus(SIZE, text()),
    ofStatus(SIZE, ruled(text({ maxLength: 9 }), 'self != oldSelf')),
    [[{ size: 1 }, ['object-stuck .status.phase'], { phase: 'Lit' }]],
  ],
  'the version of its manager goes': [
    ofVersions(version('v1', SIZE), version('v2', SIZE, STORED)),
    ofVersions(version('v2', SIZE, STORED)),
    [[{ size: 1 }, ['object-not-served .apiVersion', 'object-stuck .metadata.managedFields']]],
  ],
};

export function objectsOf([, , objects]) {
  return objects.map(([spec, , status], index) => widget({ spec, ...(status && { status }) }, { name: `o${index}` }));
}

export function findingsOf({ files }) {
  return files.flatMap(({ findings }) => findings);
}

/** In the form of the cases. */
export function predicted(report, name) {
  const own = findingsOf(report).filter((finding) => finding.object?.name === name);
  return own.map(({ code, field }) => `${code} ${field}`).toSorted();
}
