import { toYaml } from '../support/crds.js';
import { diceFor } from '../support/dice.js';

// Composes a base, with up to two overlays and components. Each step is chosen without regard to the others, so some
// projects do not build, and the test draws again.

const KIND = 'CustomResourceDefinition';
const GROUP = 'apiextensions.k8s.io';
const FIELDS = '/spec/validation/openAPIV3Schema/properties/spec/properties';
const SERVICE_PATH = 'spec/conversion/webhookClientConfig/service';
const WEBHOOK = {
  strategy: 'Webhook',
  webhookClientConfig: { service: { namespace: 'system', name: 'converter', path: '/convert' } },
};
const OTHERS = [
  {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: { name: 'manager', labels: { team: 'a' } },
    spec: { replicas: 1 },
    status: {},
  },
  { apiVersion: 'v1', kind: 'Service', metadata: { name: 'converter', namespace: 'system', labels: { tier: 'x' } } },
  { apiVersion: 'policy/v1beta1', kind: 'PodDisruptionBudget', metadata: { name: 'manager', labels: { team: 'b' } } },
];

/** The files of a project, and the directories to build. */
export function kustomizeProject(seed) {
  const composer = new Composer(diceFor(seed));
  return { directories: composer.compose(), files: composer.files };
}

class Composer {
  files = {};
  count = 0;

  constructor(dice) {
    this.dice = dice;
    this.crds = dice.times(1, 2, (index) => this.crd(['Widget', 'Gadget'][index]));
    this.others = OTHERS.filter((_, index) => dice.chance([85, 85, 20][index]));
  }

  compose() {
    const { chance, pick, times } = this.dice;
    const objects = [...this.crds, ...this.others];
    const documents = chance(30) ? [toYaml(...objects)] : objects.map((object) => toYaml(object));
    this.kustomization('base', { resources: documents.map((text) => this.file('base', text)) });
    const parts = times(0, 2, (index) =>
      this.kustomization(`part${index}`, { apiVersion: 'kustomize.config.k8s.io/v1alpha1', kind: 'Component' }),
    );
    const overlays = times(parts.length > 0 ? 1 : 0, 2, (index) =>
      this.kustomization(`overlay${index}`, {
        resources: [index > 0 ? pick('../base', '../overlay0') : '../base'],
        components: parts.filter(() => index === 0 || chance(60)).map((part) => `../${part}`),
      }),
    );
    return ['base', ...overlays];
  }

  crd(kind) {
    const { chance, pick } = this.dice;
    const plural = `${kind.toLowerCase()}s`;
    const fields = { size: { type: 'integer' }, options: { type: 'object' } };
    const versions = [
      { name: 'v1', served: true, storage: true },
      { name: 'v2', served: true, storage: false },
    ];
    return {
      apiVersion: `${GROUP}/v1beta1`,
      kind: KIND,
      metadata: { name: `${plural}.example.com`, labels: { team: pick('a', 'b') }, annotations: { owner: 'me' } },
      spec: {
        group: 'example.com',
        names: { kind, plural },
        scope: 'Namespaced',
        ...pick({ version: 'v1' }, { versions }, { versions }),
        ...(chance(35) && { preserveUnknownFields: false, ...(chance(60) && { conversion: WEBHOOK }) }),
        ...(chance(50) && { subresources: { status: {} } }),
        ...(chance(50) && { additionalPrinterColumns: [{ name: 'Size', type: 'integer', JSONPath: '.spec.size' }] }),
        validation: {
          openAPIV3Schema: { type: 'object', properties: { spec: { type: 'object', properties: fields } } },
        },
      },
      ...(chance(40) && { status: {} }),
    };
  }

  file(directory, text) {
    const name = `file${this.count++}.yaml`;
    this.files[`${directory}/${name}`] = text;
    return name;
  }

  kustomization(directory, content) {
    const { pick, times } = this.dice;
    const kinds = ['operations', 'operations', 'merge', 'merge', 'fields', 'transformer', 'replacement', 'other'];
    for (const step of times(directory === 'base' ? 0 : 1, 3, () => this[pick(...kinds)](directory))) {
      for (const [key, value] of Object.entries(step))
        content[key] = Array.isArray(value) ? [...(content[key] ?? []), ...value] : value;
    }
    this.files[`${directory}/kustomization.yaml`] = toYaml(content);
    return directory;
  }

  target(name) {
    const { chance, pick } = this.dice;
    if (chance(45)) return { group: GROUP, version: 'v1beta1', kind: KIND, name };
    return pick(
      { kind: KIND, name },
      { kind: KIND },
      { name },
      { version: 'v1beta1', name },
      { group: GROUP, version: 'v1.*', name: `${name[0]}.*` },
      { kind: 'Custom.*', version: 'v1beta1' },
      { version: 'v1beta1' },
      { kind: KIND, version: 'v1', name },
      { kind: KIND, labelSelector: pick('team=a', 'team in (b, c)', 'team!=a', '!tier', 'tier,team notin (c)') },
      { kind: KIND, annotationSelector: pick('owner=me', 'owner=you') },
      { kind: KIND, namespace: pick('default', '.*') },
      { labelSelector: 'team=a' },
    );
  }

  operation({ spec, status }) {
    const { pick, below } = this.dice;
    const column = { name: `Column${below(99)}`, type: 'string', JSONPath: '.spec.note' };
    const onVersions = [
      { op: 'replace', path: `/spec/versions/${pick(1, -1)}/served`, value: false },
      { op: 'add', path: '/spec/versions/-', value: { name: `v${3 + below(9)}`, served: true, storage: false } },
      { op: 'remove', path: '/spec/versions/1' },
    ];
    const onColumns = [
      { op: 'add', path: `/spec/additionalPrinterColumns/${pick('-', 0)}`, value: column },
      { op: 'replace', path: '/spec/additionalPrinterColumns/0/JSONPath', value: '.spec.other' },
      { op: 'remove', path: '/spec/additionalPrinterColumns' },
    ];
    return pick(
      { op: 'add', path: `${FIELDS}/note`, value: pick({ type: 'string' }, { type: 'object' }) },
      { op: 'add', path: `${FIELDS}/options/properties`, value: { deep: { type: 'object' } } },
      { op: 'add', path: `${FIELDS}/size/minimum`, value: below(5) },
      { op: pick('copy', 'move'), from: `${FIELDS}/size`, path: `${FIELDS}/count` },
      { op: 'remove', path: `${FIELDS}/options` },
      { op: 'test', path: `${FIELDS}/size/type`, value: 'integer' },
      { op: 'replace', path: '/spec/scope', value: 'Cluster' },
      { op: 'add', path: '/spec/subresources', value: { status: {} } },
      { op: 'add', path: '/spec/additionalPrinterColumns', value: [column] },
      { op: 'add', path: '/spec/preserveUnknownFields', value: false },
      { op: 'add', path: '/metadata/labels/team', value: pick('a', 'b', 'c') },
      { op: 'add', path: '/metadata/annotations/owner', value: 'you' },
      ...(spec.versions ? onVersions : [{ op: 'replace', path: '/spec/version', value: 'v2' }]),
      ...(spec.additionalPrinterColumns ? onColumns : []),
      ...(spec.conversion ? [{ op: 'replace', path: `/${SERVICE_PATH}/path`, value: '/other' }] : []),
      ...('preserveUnknownFields' in spec ? [] : [{ op: 'remove', path: '/spec/validation' }]),
      ...(status ? [{ op: 'remove', path: '/status' }] : []),
    );
  }

  operationsPatch() {
    const crd = this.dice.pick(...this.crds);
    return { name: crd.metadata.name, text: toYaml(this.dice.times(1, 2, () => this.operation(crd))) };
  }

  mergePatch() {
    const { pick, chance } = this.dice;
    const { name } = pick(...this.crds).metadata;
    const withFields = (properties) => ({ validation: { openAPIV3Schema: { properties: { spec: { properties } } } } });
    const spec = pick(
      withFields({ extra: { type: 'object' } }),
      withFields({ size: { maximum: 9 } }),
      withFields({ options: pick(null, { $patch: 'delete' }, { $patch: 'replace', type: 'string' }) }),
      { preserveUnknownFields: false },
      { preserveUnknownFields: false, conversion: WEBHOOK },
      { subresources: { status: pick({}, null) } },
      { additionalPrinterColumns: [{ name: 'Age', type: 'date', JSONPath: '.metadata.creationTimestamp' }] },
      { versions: [{ name: 'v1', served: true, storage: true }] },
      { names: { shortNames: [name[0]] } },
      undefined,
    );
    const metadata = { name, ...((!spec || chance(25)) && { labels: { tier: 'x' } }) };
    return { name, text: toYaml({ apiVersion: `${GROUP}/v1beta1`, kind: KIND, metadata, spec }) };
  }

  inlineOrFile(directory, text) {
    return this.dice.chance(40) ? { patch: text } : { path: this.file(directory, text) };
  }

  operations(directory) {
    const { name, text } = this.operationsPatch();
    const entry = this.inlineOrFile(directory, text);
    return this.dice.chance(30)
      ? { patchesJson6902: [{ ...entry, target: { group: GROUP, version: 'v1beta1', kind: KIND, name } }] }
      : { patches: [{ ...entry, target: this.target(name) }] };
  }

  merge(directory) {
    const { name, text } = this.mergePatch();
    const entry = this.inlineOrFile(directory, text);
    if (this.dice.chance(40)) return { patchesStrategicMerge: Object.values(entry) };
    return { patches: [{ ...entry, ...(this.dice.chance(30) && { target: this.target(name) }) }] };
  }

  other(directory) {
    const text = toYaml([
      this.dice.pick({ op: 'replace', path: '/spec/replicas', value: 5 }, { op: 'add', path: '/status', value: {} }),
    ]);
    const target = this.dice.pick({ kind: 'Deployment' }, { group: 'apps', version: 'v1', name: 'manager' });
    return { patches: [{ ...this.inlineOrFile(directory, text), target }] };
  }

  fields(directory) {
    const { pick, chance } = this.dice;
    if (chance(60)) {
      return pick(
        { namespace: directory },
        { namePrefix: `${directory}-` },
        { commonLabels: { team: pick('a', 'c') } },
        { labels: [{ pairs: { tier: 'y' } }] },
        { commonAnnotations: { owner: 'you' } },
      );
    }
    const spec = (key) => ({
      kind: KIND,
      group: GROUP,
      ...(chance(30) && { version: 'v1beta1' }),
      path: `${SERVICE_PATH}/${key}`,
    });
    const configuration = {
      nameReference: [{ kind: 'Service', version: 'v1', fieldSpecs: [spec('name')] }],
      namespace: [{ ...spec('namespace'), create: false }],
    };
    return { namespace: directory, namePrefix: 'a-', configurations: [this.file(directory, toYaml(configuration))] };
  }

  transformer(directory) {
    const { chance } = this.dice;
    const { name, text } = chance(60) ? this.operationsPatch() : this.mergePatch();
    const patching = () => ({
      kind: 'PatchTransformer',
      target: this.target(name),
      ...this.inlineOrFile(directory, text),
    });
    const labelling = {
      kind: 'LabelTransformer',
      labels: { team: 'c' },
      fieldSpecs: [{ path: 'metadata/labels', create: true }],
    };
    const config = toYaml({
      apiVersion: 'builtin',
      metadata: { name: `step${this.count++}` },
      ...(chance(65) ? patching() : labelling),
    });
    if (chance(70)) return { transformers: [chance(50) ? config : this.file(directory, config)] };
    const inner = `steps${this.count++}`;
    this.files[`${directory}/${inner}/kustomization.yaml`] = toYaml({
      resources: [this.file(`${directory}/${inner}`, config)],
    });
    return { transformers: [inner] };
  }

  replacement() {
    const { pick, chance } = this.dice;
    const { metadata, spec } = pick(...this.crds);
    const select = pick(
      { kind: KIND, name: metadata.name },
      { name: metadata.name },
      { version: 'v1beta1', name: metadata.name },
    );
    if (chance(30)) {
      const fieldPath = pick(
        spec.version ? 'spec.version' : 'spec.versions.0.name',
        'spec.validation.openAPIV3Schema.type',
      );
      const targets = [
        { select: { kind: 'Deployment' }, fieldPaths: ['metadata.annotations.from'], options: { create: true } },
      ];
      return { replacements: [{ source: { ...select, fieldPath }, targets }] };
    }
    const fieldPath = pick(
      'metadata.annotations.owner',
      'spec.validation.openAPIV3Schema.description',
      spec.conversion ? 'spec.conversion.webhookClientConfig.service.name' : 'metadata.labels.from',
    );
    const targets = [{ select, fieldPaths: [fieldPath], options: { create: chance(80) } }];
    return { replacements: [{ source: { kind: 'Service', fieldPath: 'metadata.name' }, targets }] };
  }
}
