import { current, toYaml } from './crds.js';

// Charts with one CRD, for upgrades from one to another. A chart is described by where the CRD is, and what guards it.

const LOOKUP = (name) => `(lookup "apiextensions.k8s.io/v1" "CustomResourceDefinition" "" "${name}")`;

/** Each gives a condition that holds for an install. */
export const GUARDS = {
  none: () => undefined,
  value: () => '.Values.crds.install',
  'install only': () => '.Release.IsInstall',
  'no upgrade': () => '(not $.Release.IsUpgrade)',
  'first revision': () => '(eq (int .Release.Revision) 1)',
  'either way': () => '(or .Release.IsInstall .Release.IsUpgrade)',
  'unless served': ({ group }) => `(not (.Capabilities.APIVersions.Has "${group}/v1/Widget"))`,
  'CRDs are served': () => '(.Capabilities.APIVersions.Has "apiextensions.k8s.io/v1")',
  'unless found': ({ group }) => `(not ${LOOKUP(`widgets.${group}`)})`,
};

/** How the condition gets to the CRD's text. Each gives the template, and any helpers. */
export const ROUTES = {
  direct: (condition, text) => [`{{- if ${condition} }}\n${text}{{- end }}\n`],
  else: (condition, text) => [`{{- if not ${condition} }}\n{{- else }}\n${text}{{- end }}\n`],
  variable: (condition, text) => [
    `{{- $wanted := false }}\n{{- if ${condition} }}{{ $wanted = true }}{{ end }}\n{{- if $wanted }}\n${text}{{- end }}\n`,
  ],
  dictionary: (condition, text) => [
    `{{- $state := dict }}\n{{- $_ := set $state "wanted" ${condition} }}\n{{- if $state.wanted }}\n${text}{{- end }}\n`,
  ],
  helper: (condition, text) => [
    `{{- if include "wanted" . }}\n${text}{{- end }}\n`,
    `{{- define "wanted" }}{{ include "inner" . }}{{ end }}\n{{- define "inner" }}{{ if ${condition} }}yes{{ end }}{{ end }}\n`,
  ],
  'in a helper': (condition, text) => [
    '{{ include "crd" . }}\n',
    `{{- define "crd" }}\n{{- if ${condition} }}\n${text}{{- end }}\n{{- end }}\n`,
  ],
  'around a helper': (condition, text) => [
    `{{- if ${condition} }}\n{{ include "crd" . }}\n{{- end }}\n`,
    `{{- define "crd" }}\n${text}{{- end }}\n`,
  ],
};

const SECRET = '(lookup "v1" "Secret" "default" "absent")';

/** `place` is templates, crds or nowhere. `hook` has the events. `extra` is a lookup for something else, or a custom resource. */
export function chartOf(shape) {
  const {
    group = 'example.com',
    place = 'templates',
    guard = 'none',
    route = 'direct',
    hook,
    keep,
    inSubchart,
    isOn = true,
    extra,
    versions = ['v1'],
  } = shape;
  const crd = current({ type: 'object' }, {}, { group });
  crd.spec.versions = versions.map((name, index) => ({ ...crd.spec.versions[0], name, storage: index === 0 }));
  const annotations = { ...(hook && { 'helm.sh/hook': hook }), ...(keep && { 'helm.sh/resource-policy': 'keep' }) };
  const label =
    extra === 'lookup in a label' && place === 'templates'
      ? `  labels:\n    found: "{{ if ${SECRET} }}a{{ end }}"\n`
      : '';
  const text = toYaml({ ...crd, metadata: { ...crd.metadata, annotations } }).replace(
    'metadata:\n',
    `metadata:\n${label}`,
  );
  const condition = GUARDS[guard]({ group });
  const [template, helpers] = place === 'templates' && condition ? ROUTES[route](condition, text) : [text];

  const own = inSubchart ? 'charts/sub/' : '';
  const values = `crds: {install: ${isOn}}\n`;
  const map = (name) => `apiVersion: v1\nkind: ConfigMap\nmetadata: {name: "${name}-{{ .Release.Name }}"}\n`;
  const beside =
    extra === 'lookup beside it' && place === 'templates'
      ? `{{- if not ${SECRET} }}\n---\n${map('beside')}{{- end }}\n`
      : '';
  return {
    'Chart.yaml': 'apiVersion: v2\nname: top\nversion: 1.0.0\n',
    'values.yaml': inSubchart ? `sub:\n  ${values}` : values,
    'templates/map.yaml': map('a'),
    ...(inSubchart && { 'charts/sub/Chart.yaml': 'apiVersion: v2\nname: sub\nversion: 1.0.0\n' }),
    ...(place !== 'nowhere' && { [`${own}${place}/crd.yaml`]: template + beside }),
    ...(helpers && { [`${own}templates/_helpers.tpl`]: helpers }),
    ...(extra === 'custom resource' && {
      'templates/widget.yaml': `apiVersion: ${group}/${versions.at(-1)}\nkind: Widget\nmetadata: {name: a}\n`,
    }),
  };
}

/** The two charts, and the change of each error of the breaking-change check. Last, those without Helm, where they differ. */
export const CHART_UPGRADES = {
  'a new switch that is on': [{}, { guard: 'value' }, []],
  'a switch is turned off': [{ guard: 'value' }, { guard: 'value', isOn: false }, ['CRD: removed']],
  'a CRD becomes a hook': [{}, { hook: 'pre-install' }, ['CRD: made a hook']],
  'a kept CRD becomes a hook for installs': [{ keep: true }, { keep: true, hook: 'pre-install' }, []],
  'a kept CRD becomes a hook for upgrades': [
    { keep: true },
    { keep: true, hook: 'pre-install,pre-upgrade' },
    ['helm: an upgrade hook that exists'],
  ],
  'a hook becomes a part of the release': [{ hook: 'pre-install' }, {}, ['helm: not owned by the release']],
  'a CRD moves from crds/ to templates/': [{ place: 'crds' }, {}, ['helm: not owned by the release']],
  'a CRD moves into a subchart': [{}, { inSubchart: true }, []],
  'it is printed only for an install': [
    {},
    { guard: 'install only' },
    ['CRD: left out of an upgrade'],
    ['helm: depends on the cluster'],
  ],
  'the annotation comes too late to keep it': [
    {},
    { guard: 'install only', keep: true },
    ['CRD: left out of an upgrade'],
    ['helm: depends on the cluster'],
  ],
  'the installed one has the annotation': [{ keep: true }, { guard: 'install only', keep: true }, []],
  'a subchart prints it unless it is served': [
    { inSubchart: true },
    { inSubchart: true, guard: 'unless served' },
    ['CRD: left out of an upgrade'],
    ['helm: depends on the cluster'],
  ],
  'it is printed in the first revision': [{}, { guard: 'first revision' }, ['helm: depends on the cluster']],
  'a lookup guards a label': [{}, { extra: 'lookup in a label' }, []],
  'a lookup guards another object': [{}, { extra: 'lookup beside it' }, []],
  'the old chart had the same hazard': [
    { guard: 'unless found' },
    { guard: 'unless found', extra: 'lookup beside it' },
    [],
  ],
  ...Object.fromEntries(
    ['direct', 'else', 'variable', 'dictionary', 'helper'].map((route) => [
      `a lookup decides, by way of: ${route}`,
      [{}, { guard: 'unless found', route }, ['helm: depends on the cluster']],
    ]),
  ),
};

/** Only Helm can render these. */
export const RENDERED_UPGRADES = {
  'a lookup decides in the helper that prints it': [
    {},
    { guard: 'unless found', route: 'in a helper' },
    ['helm: depends on the cluster'],
  ],
  'a lookup decides around that helper': [
    {},
    { guard: 'unless found', route: 'around a helper' },
    ['helm: depends on the cluster'],
  ],
  'a custom resource needs a version that is new in crds/': [
    { place: 'crds' },
    { place: 'crds', versions: ['v1', 'v2'], extra: 'custom resource' },
    ['helm: a custom resource before its CRD'],
  ],
};

export function chartFiles(before, after) {
  const under = (directory, shape) =>
    Object.entries(chartOf(shape)).map(([name, text]) => [`${directory}/${name}`, text]);
  return Object.fromEntries([...under('before', before), ...under('after', after)]);
}

export function changesIn({ files }, severity = 'error') {
  return files.flatMap(({ findings }) =>
    findings.filter((each) => each.severity === severity).flatMap(({ change }) => change ?? []),
  );
}
