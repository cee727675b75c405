import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { gzipSync } from 'node:zlib';
import { createTar } from 'nanotar';
import { verifyPaths } from '../../src/index.ts';
import { current, toYaml } from './crds.js';
import { committed, scratch } from './files.js';

// Changes to charts and kustomizations. Each has the files before, those that change, and the errors of the breaking-change check, as
// "file:line code". A file that is undefined is deleted.

export const spec = (properties, more) => ({
  type: 'object',
  properties: { spec: { type: 'object', properties, ...more } },
});
const SIZE = { size: { type: 'integer' } };
export const WIDGETS = toYaml(current(spec(SIZE)));
export const NARROWER = toYaml(current(spec({ size: { type: 'integer', maximum: 5 } })));
const WIDER = toYaml(current(spec({ ...SIZE, name: { type: 'string' } })));
const gadgets = (names) =>
  WIDGETS.replaceAll('widgets', 'gadgets').replace('kind: Widget', `kind: Gadget${names ? `\n    ${names}` : ''}`);

const SPEC = '/spec/versions/0/schema/openAPIV3Schema/properties/spec';
const LISTS = 'resources: [crd.yaml]\n';
const PATCHES = `${LISTS}patches:\n- path: patch.yaml\n  target: {kind: CustomResourceDefinition}\n`;
const operations = (...all) =>
  all.map(([path, value]) => `- {op: add, path: ${SPEC}/${path}, value: ${value}}\n`).join('');
const HEAD =
  'apiVersion: apiextensions.k8s.io/v1\nkind: CustomResourceDefinition\nmetadata: {name: widgets.example.com}\n';
const WEBHOOK = `${HEAD}spec:\n  conversion:\n    strategy: Webhook\n    webhook: {conversionReviewVersions: [v1], clientConfig: {service: {name: a, namespace: a}}}\n`;
const withV2 = (() => {
  const crd = current(spec(SIZE));
  crd.spec.versions.push({
    ...crd.spec.versions[0],
    name: 'v2',
    storage: false,
    schema: { openAPIV3Schema: spec({}) },
  });
  return toYaml(crd);
})();
const CHART = 'apiVersion: v2\nname: widgets\nversion: 1.0.0\n';
const guarded = (text, condition = '.Values.crds.install') => `{{- if ${condition} }}\n${text}{{- end }}\n`;
const KEPT = WIDGETS.replace('metadata:\n', 'metadata:\n  annotations: {helm.sh/resource-policy: keep}\n');
const composite = (properties) =>
  toYaml({
    apiVersion: 'apiextensions.crossplane.io/v1',
    kind: 'CompositeResourceDefinition',
    metadata: { name: 'xwidgets.example.com' },
    spec: {
      group: 'example.com',
      names: { kind: 'XWidget', plural: 'xwidgets' },
      versions: [{ name: 'v1', served: true, referenceable: true, schema: { openAPIV3Schema: spec(properties) } }],
    },
  });

const under = (directory, files) =>
  Object.fromEntries(Object.entries(files).map(([name, text]) => [`${directory}/${name}`, text]));
/** The files of `old/` before, and the changes that move them to `new/` with these edits. */
const moved = (files, edits) => [
  under('old', files),
  {
    ...under('old', Object.fromEntries(Object.keys(files).map((name) => [name, undefined]))),
    ...under(
      'new',
      Object.fromEntries(Object.entries({ ...files, ...edits }).filter(([, text]) => text !== undefined)),
    ),
  },
];
const TWO_CRDS = {
  'kustomization.yaml': 'resources: [crd.yaml, more.yaml]\n',
  'crd.yaml': WIDGETS,
  'more.yaml': gadgets(),
};
const SWITCHED = {
  'Chart.yaml': CHART,
  'values.yaml': 'crds: {install: true}\n',
  'templates/crd.yaml': guarded(WIDGETS),
};
const OFF_BY_DEFAULT = { ...SWITCHED, 'values.yaml': 'crds: {install: false}\n' };
const TO_CRDS = { 'templates/crd.yaml': undefined, 'crds/crd.yaml': WIDGETS };
const KEPT_BY_VALUE = WIDGETS.replace(
  'metadata:\n',
  'metadata:\n  annotations:\n    a: b\n    {{- if .Values.keep }}\n    helm.sh/resource-policy: keep\n    {{- end }}\n',
);
const packaged = (crd) => {
  const files = {
    'Chart.yaml': CHART.replace('widgets', 'sub'),
    'values.yaml': 'crds: {install: false}\n',
    'templates/crd.yaml': guarded(crd),
  };
  return gzipSync(createTar(Object.entries(files).map(([name, data]) => ({ name: `sub/${name}`, data }))));
};

export const INSTALLS = {
  'a kustomization moves': [...moved(TWO_CRDS), []],
  'a kustomization moves, and no longer lists a file': [
    ...moved(TWO_CRDS, { 'kustomization.yaml': LISTS }),
    ['new/kustomization.yaml:1 crd-missing'],
  ],
  'a chart moves': [...moved(SWITCHED), []],
  'a chart moves, and switches a CRD off': [
    ...moved(SWITCHED, { 'values.yaml': 'crds: {install: false}\n' }),
    ['new/values.yaml:1 crd-missing'],
  ],
  'a chart moves under another name, and its CRD to crds/': [
    ...moved(SWITCHED, {
      'Chart.yaml': CHART.replace('widgets', 'other'),
      'templates/crd.yaml': undefined,
      'crds/crd.yaml': WIDGETS,
    }),
    ['new/crds/crd.yaml:1 crd-missing'],
  ],
  'a CRD becomes a mere input of the build': [
    TWO_CRDS,
    {
      'crd.yaml': WIDGETS.replace(
        'metadata:\n',
        'metadata:\n  annotations: {config.kubernetes.io/local-config: "true"}\n',
      ),
    },
    ['crd.yaml:1 crd-missing'],
  ],
  'a CRD that is off by default moves to crds/': [OFF_BY_DEFAULT, TO_CRDS, ['crds/crd.yaml:1 crd-missing']],
  'the value that switches it on is renamed': [
    OFF_BY_DEFAULT,
    { 'values.yaml': 'crds: {enabled: false}\n', 'templates/crd.yaml': guarded(WIDGETS).replace('install', 'enabled') },
    ['templates/crd.yaml:2 crd-missing'],
  ],
  ...Object.fromEntries(
    Object.entries({
      'a value that is on': ['not .Values.skip', 'skip: true'],
      'a word': ['eq .Values.mode "managed"', 'mode: none'],
    }).map(([name, [condition, values]]) => [
      `a CRD that ${name} leaves out moves to crds/`,
      [
        { 'Chart.yaml': CHART, 'values.yaml': `${values}\n`, 'templates/crd.yaml': guarded(WIDGETS, condition) },
        TO_CRDS,
        ['crds/crd.yaml:1 crd-missing'],
      ],
    ]),
  ),
  ...Object.fromEntries(
    Object.entries({ '<1.36-0': ['templates/crd.yaml:2 crd-missing'], '>=1.16-0': [] }).map(([range, expected]) => [
      `a CRD is now only for the releases ${range}`,
      [
        { 'Chart.yaml': CHART, 'templates/crd.yaml': WIDGETS },
        { 'templates/crd.yaml': guarded(WIDGETS, `semverCompare "${range}" .Capabilities.KubeVersion.Version`) },
        expected,
      ],
    ]),
  ),
  'a CRD moves to crds/, and is kept only on older releases': [
    {
      'Chart.yaml': CHART,
      'templates/crd.yaml': KEPT_BY_VALUE.replace(
        '.Values.keep',
        'semverCompare "<1.36-0" .Capabilities.KubeVersion.Version',
      ),
    },
    TO_CRDS,
    ['crds/crd.yaml:1 crd-missing'],
  ],
  'a CRD moves to crds/ whose condition no value in sight meets': [
    { ...OFF_BY_DEFAULT, 'templates/crd.yaml': `{{- $crds := .Values.crds }}\n${guarded(WIDGETS, '$crds.install')}` },
    TO_CRDS,
    ['crds/crd.yaml:1 not-compared'],
  ],
  'such a condition changes': [
    { ...OFF_BY_DEFAULT, 'templates/crd.yaml': `{{- $crds := .Values.crds }}\n${guarded(WIDGETS, '$crds.install')}` },
    {
      'values.yaml': 'crds: {on: false}\n',
      'templates/crd.yaml': `{{- $crds := .Values.crds }}\n${guarded(WIDGETS, '$crds.enabled')}`,
    },
    ['templates/crd.yaml:3 not-compared'],
  ],
  'such a CRD gains a field': [
    { ...OFF_BY_DEFAULT, 'templates/crd.yaml': `{{- $crds := .Values.crds }}\n${guarded(WIDGETS, '$crds.install')}` },
    { 'templates/crd.yaml': `{{- $crds := .Values.crds }}\n${guarded(WIDER, '$crds.install')}` },
    [],
  ],
  ...Object.fromEntries(
    [true, false].map((keep) => [
      `a CRD moves to crds/, and the value that keeps it is ${keep}`,
      [
        { 'Chart.yaml': CHART, 'values.yaml': `keep: ${keep}\n`, 'templates/crd.yaml': KEPT_BY_VALUE },
        TO_CRDS,
        keep ? [] : ['crds/crd.yaml:1 crd-missing'],
      ],
    ]),
  ),
  ...Object.fromEntries(
    ['install', 'enabled'].map((name) => [
      `of two values that switch it on, only ${name} stays`,
      [
        {
          ...OFF_BY_DEFAULT,
          'values.yaml': 'crds: {install: false, enabled: false}\n',
          'templates/crd.yaml': guarded(WIDGETS, 'or .Values.crds.install .Values.crds.enabled'),
        },
        { 'templates/crd.yaml': guarded(WIDGETS, `.Values.crds.${name}`) },
        ['templates/crd.yaml:2 crd-missing'],
      ],
    ]),
  ),
  'its old name still works': [
    OFF_BY_DEFAULT,
    {
      'values.yaml': 'crds: {install: false, enabled: false}\n',
      'templates/crd.yaml': guarded(WIDGETS).replace('if ', 'if or .Values.crds.enabled '),
    },
    [],
  ],
  'a subchart that is off by default moves its CRD to crds/': [
    {
      'Chart.yaml': `${CHART}dependencies: [{name: sub, version: 1.0.0, condition: sub.enabled}]\n`,
      'values.yaml': 'sub: {enabled: false}\n',
      'charts/sub/Chart.yaml': CHART.replace('widgets', 'sub'),
      'charts/sub/values.yaml': 'crds: {install: false}\n',
      'charts/sub/templates/crd.yaml': guarded(WIDGETS),
    },
    { 'charts/sub/templates/crd.yaml': undefined, 'charts/sub/crds/crd.yaml': WIDGETS },
    ['charts/sub/crds/crd.yaml:1 crd-missing'],
  ],
  'an operation of a patch narrows': [
    { 'kustomization.yaml': PATCHES, 'crd.yaml': WIDGETS, 'patch.yaml': operations(['description', 'a']) },
    { 'patch.yaml': operations(['required', '[size]'], ['properties/name', '{type: string}']) },
    ['patch.yaml:1 value-refused'],
  ],
  'a patch that added a field goes': [
    {
      'kustomization.yaml': PATCHES,
      'crd.yaml': WIDGETS,
      'patch.yaml': operations(['properties/name', '{type: string}']),
    },
    { 'kustomization.yaml': LISTS, 'patch.yaml': undefined },
    ['kustomization.yaml:1 field-removed'],
  ],
  'a base narrows under two overlays': [
    {
      'base/kustomization.yaml': LISTS,
      'base/crd.yaml': WIDGETS,
      'a/kustomization.yaml': 'resources: [../base]\n',
      'b/kustomization.yaml': 'resources: [../base]\ncommonAnnotations: {a: b}\n',
    },
    { 'base/crd.yaml': NARROWER },
    ['base/crd.yaml:22 value-refused'],
  ],
  'a patch has the webhook for a new version': [
    { 'kustomization.yaml': LISTS, 'crd.yaml': WIDGETS },
    { 'kustomization.yaml': `${LISTS}patches: [{path: webhook.yaml}]\n`, 'webhook.yaml': WEBHOOK, 'crd.yaml': withV2 },
    [],
  ],
  'the webhook is in an inline patch': [
    { 'kustomization.yaml': LISTS, 'crd.yaml': WIDGETS },
    { 'kustomization.yaml': `${LISTS}${toYaml({ patches: [{ patch: WEBHOOK }] })}`, 'crd.yaml': withV2 },
    [],
  ],
  'a new version has no such patch': [
    { 'kustomization.yaml': LISTS, 'crd.yaml': WIDGETS },
    { 'crd.yaml': withV2 },
    ['crd.yaml:24 field-pruned'],
  ],
  'a file is no longer listed': [
    { 'kustomization.yaml': 'resources: [crd.yaml, more.yaml]\n', 'crd.yaml': WIDGETS, 'more.yaml': gadgets() },
    { 'kustomization.yaml': LISTS },
    ['kustomization.yaml:1 crd-missing'],
  ],
  'an overlay deletes a CRD': [
    { 'base/kustomization.yaml': LISTS, 'base/crd.yaml': WIDGETS, 'a/kustomization.yaml': 'resources: [../base]\n' },
    {
      'a/kustomization.yaml': 'resources: [../base]\npatches: [{path: patch.yaml}]\n',
      'a/patch.yaml': `${HEAD}$patch: delete\n`,
    },
    ['a/kustomization.yaml:1 crd-missing'],
  ],
  'an overlay comes, and another goes': [
    { 'base/kustomization.yaml': LISTS, 'base/crd.yaml': WIDGETS, 'a/kustomization.yaml': 'resources: [../base]\n' },
    { 'a/kustomization.yaml': undefined, 'b/kustomization.yaml': 'resources: [../base]\n' },
    [],
  ],
  'a new kustomization narrows a file that stays': [
    { 'crd.yaml': WIDGETS },
    { 'kustomization.yaml': PATCHES, 'patch.yaml': operations(['required', '[size]']) },
    ['patch.yaml:1 value-refused'],
  ],
  'a value switches a CRD off': [
    { 'Chart.yaml': CHART, 'values.yaml': 'a: 1\ncrds:\n  install: true\n', 'templates/crd.yaml': guarded(WIDGETS) },
    { 'values.yaml': 'a: 2\ncrds:\n  install: false\n' },
    ['values.yaml:3 crd-missing'],
  ],
  'a value switches a CRD on': [
    { 'Chart.yaml': CHART, 'values.yaml': 'crds: {install: false}\n', 'templates/crd.yaml': guarded(WIDGETS) },
    { 'values.yaml': 'crds: {install: true}\n' },
    [],
  ],
  'a template narrows that is off by default': [
    { 'Chart.yaml': CHART, 'values.yaml': 'crds: {install: false}\n', 'templates/crd.yaml': guarded(WIDGETS) },
    { 'templates/crd.yaml': guarded(NARROWER) },
    ['templates/crd.yaml:23 value-refused'],
  ],
  'a template narrows': [
    { 'Chart.yaml': CHART, 'templates/crd.yaml': WIDGETS },
    { 'templates/crd.yaml': NARROWER },
    ['templates/crd.yaml:22 value-refused'],
  ],
  'a subchart is switched off': [
    {
      'Chart.yaml': `${CHART}dependencies: [{name: sub, version: 1.0.0, condition: sub.enabled}]\n`,
      'values.yaml': 'sub: {enabled: true}\n',
      'charts/sub/Chart.yaml': CHART.replace('widgets', 'sub'),
      'charts/sub/templates/crd.yaml': WIDGETS,
    },
    { 'values.yaml': 'sub: {enabled: false}\n' },
    ['values.yaml:1 crd-missing'],
  ],
  'a CRD moves from templates/ to crds/': [
    { 'Chart.yaml': CHART, 'templates/crd.yaml': WIDGETS },
    TO_CRDS,
    ['crds/crd.yaml:1 crd-missing'],
  ],
  'a CRD that Helm keeps moves there': [
    { 'Chart.yaml': CHART, 'templates/crd.yaml': KEPT },
    { 'templates/crd.yaml': undefined, 'crds/crd.yaml': KEPT },
    [],
  ],
  'a new CRD accepts a singular for its short name': [
    { 'a.yaml': WIDGETS },
    { 'b/b.yaml': gadgets('shortNames: [widget]') },
    ['b/b.yaml:9 name-clash'],
  ],
  'a CRD accepts the kind of another for its lists': [
    { 'a.yaml': WIDGETS, 'b.yaml': gadgets() },
    { 'b.yaml': gadgets('listKind: Widget') },
    ['b.yaml:9 name-clash', 'b.yaml:9 names-changed'],
  ],
  'a name is free in another group': [
    { 'a.yaml': WIDGETS },
    { 'b.yaml': WIDGETS.replaceAll('example.com', 'example.org') },
    [],
  ],
  'a channel gains a CRD that another has with more fields': [
    { 'experimental/a.yaml': WIDER },
    { 'standard/a.yaml': WIDGETS },
    [],
  ],
  'both channels move': [
    { 'experimental/a.yaml': WIDER, 'standard/a.yaml': WIDGETS },
    {
      'experimental/a.yaml': undefined,
      'standard/a.yaml': undefined,
      'crds/standard/a.yaml': WIDGETS,
      'crds/experimental/b.yaml': WIDER,
    },
    [],
  ],
  'a second copy in one directory is narrower': [
    { 'a.yaml': WIDGETS },
    { 'b.yaml': NARROWER },
    ['b.yaml:22 value-refused'],
  ],
  'a Crossplane definition loses a field': [
    { 'a.yaml': composite(SIZE) },
    { 'a.yaml': composite({}) },
    ['a.yaml:18 field-removed'],
  ],
  'a Crossplane definition gains one': [{ 'a.yaml': composite({}) }, { 'a.yaml': composite(SIZE) }, []],
};

/** Only Helm can tell what these do. The last is what the breaking-change check says without it. */
export const NEED_HELM = {
  'a packaged subchart with an alias narrows a CRD that is off by default': [
    {
      'Chart.yaml': `${CHART}dependencies: [{name: sub, version: 1.0.0, alias: apis}]\n`,
      'charts/sub-1.0.0.tgz': packaged(WIDGETS),
    },
    { 'charts/sub-1.0.0.tgz': packaged(NARROWER) },
    ['Chart.yaml:1 value-refused'],
  ],
  'annotations from the values make a CRD a hook': [
    {
      'Chart.yaml': CHART,
      'values.yaml': 'annotations: {a: b}\n',
      'templates/crd.yaml': WIDGETS.replace(
        'metadata:\n',
        'metadata:\n  annotations:\n    {{- toYaml .Values.annotations | nindent 4 }}\n',
      ),
    },
    { 'values.yaml': 'annotations: {helm.sh/hook: pre-install}\n' },
    ['values.yaml:1 crd-missing'],
  ],
  'a file leaves what a template globs': [
    {
      'Chart.yaml': CHART,
      'files/crd.yaml': WIDGETS,
      'templates/crd.yaml':
        '{{- range $path, $_ := .Files.Glob "files/*.yaml" }}\n{{ $.Files.Get $path }}\n{{- end }}\n',
    },
    { 'files/crd.yaml': undefined, 'files/crd.yml': WIDGETS },
    ['templates/crd.yaml:1 crd-missing'],
  ],
  'a template that is off by default no longer prints a file': [
    {
      ...OFF_BY_DEFAULT,
      'files/crd.yaml': WIDGETS,
      'templates/crd.yaml': guarded('{{ .Files.Get "files/crd.yaml" }}\n'),
    },
    { 'templates/crd.yaml': guarded('') },
    ['templates/crd.yaml:1 crd-missing'],
  ],
  'a file narrows that a template puts into its schema': [
    {
      'Chart.yaml': CHART,
      'files/size.yaml': 'type: integer\n',
      'templates/crd.yaml': WIDGETS.replace(
        / +type: integer\n/,
        '                  {{- .Files.Get "files/size.yaml" | nindent 18 }}\n',
      ),
    },
    { 'files/size.yaml': 'type: integer\nmaximum: 5\n' },
    ['templates/crd.yaml:1 value-refused'],
  ],
  'a value narrows a computed schema': [
    {
      'Chart.yaml': CHART,
      'values.yaml': 'size: {type: integer}\n',
      'templates/crd.yaml': WIDGETS.replace(
        / +type: integer\n/,
        '                  {{- toYaml .Values.size | nindent 18 }}\n',
      ),
    },
    { 'values.yaml': 'size: {type: integer, maximum: 5}\n' },
    ['values.yaml:1 value-refused'],
  ],
  'a template no longer prints a file': [
    { 'Chart.yaml': CHART, 'files/crd.yaml': WIDGETS, 'templates/crd.yaml': '{{ .Files.Get "files/crd.yaml" }}\n' },
    { 'templates/crd.yaml': undefined },
    ['templates/crd.yaml:1 crd-missing'],
  ],
  'a template is ignored': [
    { 'Chart.yaml': CHART, 'templates/crd.yaml': WIDGETS },
    { '.helmignore': 'crd.yaml\n' },
    ['templates/crd.yaml:1 crd-missing'],
  ],
};

export function change(directory, files) {
  for (const [name, text] of Object.entries(files)) {
    mkdirSync(dirname(join(directory, name)), { recursive: true });
    if (text === undefined) rmSync(join(directory, name));
    else writeFileSync(join(directory, name), text);
  }
  return directory;
}

/** The errors of the breaking-change check, run in `cwd` with `bin` first on the PATH. */
export async function errorsOfCheck(cwd, paths, { bin, ...options }) {
  const [home, { PATH }] = [process.cwd(), process.env];
  process.chdir(cwd);
  if (bin) process.env.PATH = `${bin}:${PATH}`;
  try {
    const { files } = await verifyPaths(paths, { breaking: true, ...options });
    const inFile = ({ path, findings }) =>
      findings
        .filter(({ severity }) => severity === 'error')
        .map(({ line = 1, code }) => `${path.replace(/^(before|after)\//, '')}:${line} ${code}`);
    return files.flatMap(inFile).toSorted();
  } finally {
    process.env.PATH = PATH;
    process.chdir(home);
  }
}

/** As two directories, and as a commit and its working tree. */
export async function errorsBothWays([before, changes], options) {
  const cwd = scratch();
  change(join(cwd, 'before'), before);
  change(change(join(cwd, 'after'), before), changes);
  const repository = change(committed(scratch(before)), changes);
  return [
    await errorsOfCheck(cwd, ['before', 'after'], options),
    await errorsOfCheck(repository, [], { ...options, against: 'HEAD' }),
  ];
}
