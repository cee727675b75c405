import { validatePaths } from '../../src/index.ts';
import { current, toYaml } from './crds.js';
import { committed, scratch } from './files.js';
import { change } from './installs.js';
import { errorsIn, inDirectory } from './programs.js';

// GitOps repositories, each with the errors of `validate`. `npm test` runs them on our model of kustomize and a stand-in
// for Helm, and the cluster suite on the real programs.

const immutable = { type: 'string', 'x-kubernetes-validations': [{ rule: 'self == oldSelf' }] };
export const crdWith = (size = {}) =>
  current({
    type: 'object',
    properties: {
      spec: {
        type: 'object',
        required: ['size'],
        properties: {
          size: { type: 'integer', maximum: 10, ...size },
          disk: immutable,
          tags: { type: 'array', items: { type: 'string', maxLength: 3 } },
        },
      },
    },
  });
export const CRD = toYaml(crdWith());
export const head = (name = 'a', namespace = '') =>
  `apiVersion: example.com/v1\nkind: Widget\nmetadata: {name: ${name}${namespace && `, namespace: ${namespace}`}}\n`;
export const object = (spec, name, namespace) => `${head(name, namespace)}spec:\n  ${spec.replaceAll('; ', '\n  ')}\n`;

export const BASE = {
  'crd.yaml': CRD,
  'base/kustomization.yaml': 'resources: [a.yaml]\n',
  'base/a.yaml': object('size: 1; disk: ssd; tags: [a]'),
};
const OVERLAY = 'resources: [../base]\npatches:\n- path: patch.yaml\n';
export const overlay = (spec, name = 'prod') => ({
  [`${name}/kustomization.yaml`]: OVERLAY,
  [`${name}/patch.yaml`]: object(spec),
});
const operations = (text) => ({
  'prod/kustomization.yaml': `resources: [../base]\npatches:\n- target: {kind: Widget}\n  patch: |\n${text.replaceAll(/^/gm, '    ')}\n`,
});
export const CHART = {
  'c/Chart.yaml': 'apiVersion: v2\nname: c\nversion: 1.0.0\n',
  'c/values.yaml': 'size: 1\n',
  'c/crds/crd.yaml': CRD,
  'c/templates/a.yaml': object('disk: ssd; size: {{ .Values.size }}'),
};
const switched = (text) => `{{- if .Values.on }}\n${text}{{- end }}\n`;
export const ifServed = (text) => `{{- if .Capabilities.APIVersions.Has "example.com/v1" }}\n${text}{{- end }}\n`;

const gone = (files) => Object.fromEntries(Object.keys(files).map((name) => [name, undefined]));
const overlayBelow = (spec, name) => ({
  ...overlay(spec, `envs/${name}`),
  [`envs/${name}/kustomization.yaml`]: OVERLAY.replace('../', '../../'),
});
const HOOK = object('size: 9; disk: ssd').replace('name: a', 'name: a, annotations: {helm.sh/hook: pre-upgrade}');
const ENVIRONMENTS = { ...overlay('disk: hdd', 'dev'), ...overlay('disk: tape', 'prod') };
const wrapped = (name) => ({ [`all-${name}/kustomization.yaml`]: `resources: [../${name}]\n` });
const PLAIN = { 'dev/a.yaml': object('size: 1; disk: hdd'), 'prod/a.yaml': object('size: 1; disk: tape') };
const INVALID_STAGING = { ...BASE, 'base/a.yaml': object('size: 99'), ...overlay('size: 1') };
const COMPONENT = {
  'prod/kustomization.yaml': 'resources: [../base]\ncomponents: [../big]\n',
  'big/kustomization.yaml':
    'apiVersion: kustomize.config.k8s.io/v1alpha1\nkind: Component\npatches: [{path: patch.yaml}]\n',
  'big/patch.yaml': object('size: 99'),
};

/** The files, the errors, and then `paths`, `changes` since the last commit, and any options. */
export const REPOSITORIES = {
  'a patch is no whole object': [{ ...BASE, ...overlay('disk: hdd') }, []],
  'an invalid value is reported in the patch that sets it': [
    { ...BASE, ...overlay('disk: hdd; size: 99') },
    ['prod/patch.yaml:6 invalid-object'],
  ],
  'and at its line in an inline JSON patch': [
    { ...BASE, ...operations('- op: add\n  path: /spec/tags/-\n  value: long') },
    ['prod/kustomization.yaml:7 invalid-object'],
  ],
  'a fault of the base is reported once, however many overlays have it': [
    { ...BASE, 'base/a.yaml': object('size: 99'), ...overlay('disk: a'), ...overlay('disk: b', 'test') },
    ['base/a.yaml:5 invalid-object'],
  ],
  'a base may lack what every overlay adds': [
    { ...BASE, 'base/a.yaml': object('disk: ssd'), ...overlay('size: 1') },
    [],
  ],
  'a patch reaches only the object in its own namespace': [
    {
      ...BASE,
      'base/a.yaml': `${object('size: 99', 'a', 'x')}---\n${object('size: 99', 'a', 'z')}`,
      ...overlay(''),
      'prod/patch.yaml': object('size: 1', 'a', 'x'),
    },
    ['base/a.yaml:11 invalid-object'],
  ],
  'a component patches what includes it': [{ ...BASE, ...COMPONENT }, ['big/patch.yaml:5 invalid-object']],
  'a patch that is named is judged as its kustomization applies it': [
    { ...BASE, ...overlay('tags: [long]') },
    ['prod/patch.yaml:5 invalid-object'],
    { paths: ['prod/patch.yaml'], crds: ['crd.yaml'] },
  ],
  'a file that no kustomization lists is judged as it is written': [
    { ...BASE, 'base/b.yaml': object('size: 99', 'b') },
    ['base/b.yaml:5 invalid-object'],
  ],
  'an excluded file is left out of the build too': [
    { ...BASE, 'base/a.yaml': object('size: 99') },
    [],
    { exclude: ['a.yaml'] },
  ],
  'a Flux Kustomization in a file of that name is an object': [
    {
      ...BASE,
      'flux/kustomization.yaml': 'apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nspec: {path: ./a}\n',
    },
    [],
  ],
  'a patch without its object fails': [
    { ...BASE, ...overlay(''), 'prod/patch.yaml': object('size: 1', 'other') },
    ['prod/kustomization.yaml not-compared'],
  ],
  'kustomizations that include each other fail': [
    { ...BASE, 'base/kustomization.yaml': 'resources: [a.yaml, ../prod]\n', ...overlay('size: 2') },
    ['base/kustomization.yaml not-compared', 'prod/kustomization.yaml not-compared'],
  ],
  'a project of built-in kinds that cannot be built is no matter': [
    { ...BASE, 'app/kustomization.yaml': 'secretGenerator: [{name: a, envs: [.env]}]\n' },
    [],
  ],
  'one with a custom resource fails': [
    { ...BASE, 'base/kustomization.yaml': 'resources: [a.yaml]\nsecretGenerator: [{name: a, envs: [.env]}]\n' },
    ['base/kustomization.yaml not-compared'],
  ],
  'an overlay changes an immutable field': [
    { ...BASE, ...overlay('size: 2') },
    ['prod/patch.yaml:5 invalid-object'],
    { changes: overlay('disk: hdd') },
  ],
  'a base changes it under an overlay that sets its own': [
    { ...BASE, ...overlay('disk: hdd') },
    [],
    { changes: { 'base/a.yaml': object('size: 1; disk: tape') } },
  ],
  'a base changes it under one that does not': [
    { ...BASE, ...overlay('size: 2') },
    ['base/a.yaml:6 invalid-object'],
    { changes: { 'base/a.yaml': object('size: 1; disk: tape') } },
  ],
  'a first overlay changes it in what was deployed as a base': [
    BASE,
    ['prod/patch.yaml:5 invalid-object'],
    { changes: overlay('disk: hdd') },
  ],
  'a further overlay is another cluster': [
    { ...BASE, ...overlay('size: 2') },
    [],
    { changes: overlay('disk: hdd', 'test') },
  ],
  'an overlay that did not build before is not judged as an update': [
    { ...BASE, ...overlay(''), 'prod/patch.yaml': object('size: 1', 'other') },
    ['prod/kustomization.yaml not-compared'],
    { changes: overlay('disk: hdd') },
  ],
  'overlays that move are each compared with their own earlier self': [
    { ...BASE, ...ENVIRONMENTS },
    ['envs/dev/patch.yaml:5 invalid-object'],
    { changes: { ...gone(ENVIRONMENTS), ...overlayBelow('disk: tape', 'dev'), ...overlayBelow('disk: tape', 'prod') } },
  ],
  'so are overlays that new kustomizations include': [
    { ...BASE, ...ENVIRONMENTS },
    ['dev/patch.yaml:5 invalid-object'],
    { changes: { ...wrapped('dev'), ...wrapped('prod'), ...overlay('disk: tape', 'dev') } },
  ],
  'and files that are renamed': [
    { 'crd.yaml': CRD, ...PLAIN },
    ['dev/b.yaml:6 invalid-object'],
    { changes: { ...gone(PLAIN), 'dev/b.yaml': PLAIN['prod/a.yaml'], 'prod/b.yaml': PLAIN['prod/a.yaml'] } },
  ],
  'a file that may have been either of two is an update of both': [
    { 'crd.yaml': CRD, ...PLAIN },
    ['a.yaml:6 invalid-object'],
    { changes: { ...gone(PLAIN), 'a.yaml': object('size: 2; disk: tape') } },
  ],
  'unless it is exactly one of them': [
    { 'crd.yaml': CRD, ...PLAIN },
    [],
    { changes: { ...gone(PLAIN), 'a.yaml': PLAIN['prod/a.yaml'] } },
  ],
  'a new overlay that is named is no move of a base that another includes': [
    { ...BASE, ...overlay('size: 2') },
    [],
    { paths: ['dev', 'crd.yaml'], changes: overlay('disk: hdd', 'dev') },
  ],
  'a file that is listed for the first time is created': [
    { ...BASE, 'base/b.yaml': object('size: 99', 'b') },
    ['base/b.yaml:5 invalid-object'],
    {
      changes: {
        'base/kustomization.yaml': 'resources: [a.yaml, b.yaml]\n',
        'base/b.yaml': `${object('size: 99', 'b')}# On.\n`,
      },
    },
  ],
  'so is one that comes out of an excluded directory': [
    { 'crd.yaml': CRD, 'drafts/a.yaml': object('size: 99') },
    ['a.yaml:5 invalid-object'],
    { exclude: ['drafts'], changes: { 'drafts/a.yaml': undefined, 'a.yaml': object('size: 99') } },
  ],
  'and a Helm hook': [
    { ...CHART, 'c/templates/a.yaml': HOOK },
    ['c/templates/a.yaml:5 invalid-object'],
    { changes: { 'c/crds/crd.yaml': toYaml(crdWith({ maximum: 5 })) } },
  ],
  'outside a chart, that annotation means nothing': [
    { 'crd.yaml': CRD, 'a.yaml': HOOK },
    ['a.yaml:6 invalid-object'],
    { changes: { 'a.yaml': HOOK.replace('ssd', 'hdd') } },
  ],
  'a kustomization elsewhere that is excluded makes no file a patch': [
    {
      ...BASE,
      'prod/kustomization.yaml': OVERLAY.replace('patch.yaml', '../app/p.yaml'),
      'app/p.yaml': object('size: 1'),
    },
    ['app/p.yaml:5 invalid-object'],
    { paths: ['app', 'crd.yaml'], exclude: ['prod'], changes: { 'app/p.yaml': object('size: 99') } },
  ],
  'a project that did not build is not forgotten because it moves': [
    { ...BASE, ...overlay(''), 'prod/patch.yaml': object('size: 1', 'other') },
    ['live/kustomization.yaml not-compared'],
    { changes: { ...gone(overlay('')), ...overlay('disk: hdd', 'live') } },
  ],
  'a helper that is named stands for its chart': [
    { ...CHART, 'c/values.yaml': 'size: 99\n', 'c/templates/_a.tpl': '{{- define "a" }}{{ end }}\n' },
    ['c/templates/a.yaml:6 invalid-object'],
    { paths: ['c/templates/_a.tpl'] },
  ],
  'a chart is rendered as an upgrade too': [
    { ...CHART, 'c/templates/b.yaml': `{{- if .Release.IsUpgrade }}\n${object('size: 99', 'b')}{{- end }}\n` },
    ['c/templates/b.yaml:6 invalid-object'],
  ],
  'and for the oldest release of a range': [
    {
      ...CHART,
      'c/templates/b.yaml': `{{- if semverCompare "<1.30-0" .Capabilities.KubeVersion.Version }}\n${object('size: 99', 'b')}{{- end }}\n`,
    },
    ['c/templates/b.yaml:6 invalid-object'],
    { kubeVersion: '1.29..1.34' },
  ],
  'a base that is named is judged by itself too': [
    INVALID_STAGING,
    ['base/a.yaml:5 invalid-object'],
    { paths: ['base', 'prod', 'crd.yaml'] },
  ],
  'so is one that Flux deploys': [
    {
      ...INVALID_STAGING,
      'clusters/a.yaml': 'apiVersion: kustomize.toolkit.fluxcd.io/v1\nkind: Kustomization\nspec: {path: ./base/}\n',
    },
    ['base/a.yaml:5 invalid-object'],
  ],
  'or Argo CD': [
    {
      ...INVALID_STAGING,
      'apps/a.yaml': 'apiVersion: argoproj.io/v1alpha1\nkind: Application\nspec: {sources: [{path: base}]}\n',
    },
    ['base/a.yaml:5 invalid-object'],
  ],
  'such a base is judged as an update of itself': [
    { ...BASE, ...overlay('disk: hdd') },
    ['base/a.yaml:6 invalid-object'],
    { paths: ['base', 'prod', 'crd.yaml'], changes: { 'base/a.yaml': object('size: 1; disk: tape') } },
  ],
  'a patch to what is excluded is judged': [
    { ...BASE, ...overlay('size: 99') },
    ['prod/patch.yaml:5 invalid-object'],
    { exclude: ['base'] },
  ],
  'a patch of a component that is named is judged where it is applied': [
    { ...BASE, ...COMPONENT },
    ['big/patch.yaml:5 invalid-object'],
    { paths: ['big/patch.yaml', 'base/a.yaml', 'crd.yaml'], changes: { 'big/patch.yaml': object('size: 98') } },
  ],
  'a patch that lies beside its overlay is no whole object': [
    {
      ...BASE,
      'prod/kustomization.yaml': OVERLAY.replace('patch.yaml', '../shared/p.yaml'),
      'shared/p.yaml': object('tags: [long]'),
    },
    ['shared/p.yaml:5 invalid-object'],
    { paths: ['shared', 'crd.yaml'], changes: { 'shared/p.yaml': object('tags: [longer]') } },
  ],
  'an object that a build gets twice fails': [
    { ...BASE, 'base/b.yaml': BASE['base/a.yaml'], 'base/kustomization.yaml': 'resources: [a.yaml, b.yaml]\n' },
    ['base/kustomization.yaml not-compared'],
  ],
  'an input that git ignores does not keep the revision from being built': [
    {
      ...BASE,
      '.gitignore': '.env\n',
      'base/.env': 'a=hunter2\n',
      'base/kustomization.yaml': 'resources: [a.yaml]\nsecretGenerator: [{name: a, envs: [.env]}]\n',
    },
    ['base/a.yaml:6 invalid-object'],
    { changes: { 'base/a.yaml': object('size: 1; disk: tape') } },
  ],
  'a custom resource that git ignores is not taken for unchanged': [
    { ...BASE, '.gitignore': 'a.yaml\n', ...overlay('size: 2') },
    ['prod/kustomization.yaml not-compared'],
    { changes: overlay('size: 3') },
  ],
  'a chart prints a custom resource only where its own CRD is served': [
    { ...CHART, 'c/templates/b.yaml': ifServed(object('size: 99', 'b')) },
    ['c/templates/b.yaml:6 invalid-object'],
  ],
  'the values of a chart that are named stand for the chart': [
    { ...CHART, 'c/values.yaml': 'size: 99\n' },
    ['c/templates/a.yaml:6 invalid-object'],
    { paths: ['c/values.yaml'] },
  ],
  'a library chart deploys nothing': [
    {
      ...CHART,
      'lib/Chart.yaml': 'apiVersion: v2\nname: lib\nversion: 1.0.0\ntype: library\n',
      'lib/templates/_a.yaml': `{{- define "a" }}\n${object('size: {{ .Values.size }}')}{{- end }}\n`,
    },
    [],
  ],
  'a chart is rendered with its own values': [
    { ...CHART, 'c/values.yaml': 'size: 99\n' },
    ['c/templates/a.yaml:6 invalid-object'],
  ],
  'a template that its values switch off is not deployed': [
    { ...CHART, 'c/templates/b.yaml': switched(object('size: 99', 'b')) },
    [],
  ],
  'a CRD that they switch off is still judged by': [
    { ...CHART, 'c/crds/crd.yaml': '', 'c/templates/crd.yaml': switched(CRD), 'c/values.yaml': 'size: 99\n' },
    ['c/templates/a.yaml:6 invalid-object'],
  ],
  'an example in a chart is a file like any other': [
    { ...CHART, 'c/examples/b.yaml': object('size: 99') },
    ['c/examples/b.yaml:5 invalid-object'],
  ],
  'a template that is named is rendered, and the others are left out': [
    { ...CHART, 'c/values.yaml': 'size: 99\n', 'c/templates/b.yaml': object('size: {{ .Values.size }}', 'b') },
    ['c/templates/b.yaml:5 invalid-object'],
    { paths: ['c/templates/b.yaml'], crds: ['c/crds'] },
  ],
  'a chart that does not render fails': [
    { ...CHART, 'c/templates/b.yaml': 'a: {{ required "hunter2" .Values.b }}\n' },
    ['c/Chart.yaml not-compared'],
  ],
  'a chart changes an immutable field': [
    CHART,
    ['c/templates/a.yaml:5 invalid-object'],
    { changes: { 'c/templates/a.yaml': object('disk: hdd; size: {{ .Values.size }}') } },
  ],
};

export async function validateIn(files, bin, { paths = ['.'], changes, ...options } = {}) {
  const cwd = changes ? change(committed(scratch(files)), changes) : scratch(files);
  return inDirectory(cwd, bin, () => validatePaths(paths, { ...options, ...(changes && { against: 'HEAD' }) }));
}

export function repositoryTests(test, assert, bin) {
  for (const [name, [files, expected, options]] of Object.entries(REPOSITORIES)) {
    test(name, async () => {
      const report = await validateIn(files, bin, options);
      assert.equal(errorsIn(report), expected);
      assert.not.match(JSON.stringify(report), 'hunter2');
    });
  }
}
