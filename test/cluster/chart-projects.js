import { diceFor } from '../support/dice.js';

// Composes a chart with a CRD template, from guards, branches, trim markers, variables and includes.

const FLAGS = ['a', 'b', 'c', 'd'];
const OLD_API = '.Capabilities.APIVersions.Has "apiextensions.k8s.io/v1beta1"';
const NEW_API = '.Capabilities.APIVersions.Has "apiextensions.k8s.io/v1"';
const HELPERS = `{{- define "name" -}} widgets {{- end -}}
{{- define "labels" -}}
app: demo
{{- end -}}
{{- define "about" }}One line{{ end }}
{{- define "field" -}}
type: string
{{- end }}
{{- define "isOld" }}{{ if ${OLD_API} }}true{{ end }}{{ end }}
`;

/** The files of a chart, and several `--set` arguments to render it with. */
export function chartProject(seed) {
  const dice = diceFor(seed);
  const someValues = () => FLAGS.map((flag) => [flag, dice.chance(50)]);
  const ownValues = someValues().map(([flag, value]) => `${flag}: ${value}\n`);
  const files = {
    'Chart.yaml': 'apiVersion: v2\nname: demo\nversion: 1.0.0\n',
    'values.yaml': `${ownValues.join('')}most: 7\ncolours: [red, green]\nnote: {text: Hello}\n`,
    'templates/_helpers.tpl': HELPERS,
    'templates/crd.yaml': `${new Composer(dice).template().join('\n')}\n`,
  };
  const sets = [FLAGS.map((flag) => [flag, true]), FLAGS.map((flag) => [flag, false]), someValues()];
  return { files, sets: sets.map((values) => values.map((pair) => pair.join('=')).join()) };
}

const indented = (lines) => lines.map((line) => (line.startsWith('\0') ? line : `  ${line}`));
const under = (key, ...lines) => [`${key}:`, ...indented(lines.flat())];

class Composer {
  count = 0;

  constructor(dice) {
    this.dice = dice;
  }

  template() {
    const { chance, pick } = this.dice;
    const variables = ['{{- $on := .Values.a }}', '{{- $most := .Values.most }}', `{{- $old := ${OLD_API} }}`];
    const body = this.crd();
    const guarded = chance(50)
      ? [`{{- if ${this.guard()} }}`, ...body, pick('{{- end }}', '{{ end }}', '{{- end -}}')]
      : body;
    const other = ['---', 'apiVersion: v1', 'kind: ConfigMap', ...under('metadata', 'name: {{ .Release.Name }}')];
    const hasOther = chance(30) && !guarded.at(-1).endsWith('-}}');
    // A NUL marks a line that stays at the left margin.
    return [...variables, ...guarded, ...(hasOther ? other : [])].map((line) => line.replace('\0', ''));
  }

  guard() {
    const { chance, pick } = this.dice;
    const version = '.Capabilities.KubeVersion';
    if (chance(20))
      return pick(
        OLD_API,
        '$old',
        `not (${NEW_API})`,
        `semverCompare "<1.22-0" ${version}.Version`,
        `and .Values.b (lt (int ${version}.Minor) 22)`,
        'include "isOld" .',
      );
    return pick(
      this.condition(),
      this.condition(),
      `or $old (${NEW_API})`,
      `semverCompare ">=1.11-0" ${version}.GitVersion`,
      `and $on (ge (int ${version}.Minor) 11)`,
    );
  }

  condition() {
    const flag = () => `$.Values.${this.dice.pick(...FLAGS)}`;
    return this.dice.pick(
      flag(),
      flag(),
      flag(),
      `not ${flag()}`,
      `and ${flag()} ${flag()}`,
      `or ${flag()} (not ${flag()})`,
      '$on',
    );
  }

  /** Mostly the lines as they are. Otherwise under a condition, with `other` as its else. */
  maybe(lines, other, percent = 22) {
    const { chance, pick } = this.dice;
    if (!chance(percent)) return lines;
    const opener = pick('{{-', '{{-', '\0{{-', '\0{{');
    const action = (text) => `${opener} ${text} }}`;
    const head = chance(8) ? `{{ if ${this.condition()} -}}` : action(`if ${this.condition()}`);
    const rest = other && chance(60) ? [action(chance(25) ? `else if ${this.condition()}` : 'else'), ...other] : [];
    return [head, ...(chance(15) ? ['# Only some want this.'] : []), ...lines, ...rest, action('end')];
  }

  crd() {
    const { chance, pick } = this.dice;
    const chosen = [
      `{{- if ${NEW_API} }}`,
      'apiVersion: apiextensions.k8s.io/v1',
      '{{- else }}',
      'apiVersion: apiextensions.k8s.io/v1beta1',
      '{{- end }}',
    ];
    const plural = pick('widgets', 'widgets', '{{ include "name" . }}');
    const column = (name) => [`- name: ${name}`, '  type: string', '  JSONPath: .spec.size'];
    const versions = [
      '- name: v1',
      '  served: true',
      '  storage: true',
      ...this.maybe(['- name: v2', `  served: ${pick('true', '{{ .Values.d }}')}`, '  storage: false']),
    ];
    const scale = under('scale', 'specReplicasPath: .spec.size', 'statusReplicasPath: .status.size');
    const parts = [
      this.maybe(['scope: Cluster'], ['scope: Namespaced']),
      pick(['version: v1'], ['versions:', ...versions], ['version: v1', 'versions:', ...versions]),
      chance(50) ? this.maybe(under('subresources', 'status: {}', this.maybe(scale))) : [],
      chance(50)
        ? this.maybe(['additionalPrinterColumns:', ...column('A'), ...this.maybe(column('B'), column('C'))])
        : [],
      chance(90) ? this.maybe(under('validation', under('openAPIV3Schema', this.object(0))), undefined, 12) : [],
      chance(3) ? [pick('{{- $most = 9 }}', '{{- $unused := 1 }}')] : [],
      chance(10) ? ['{{- /* Ends with }} or {{ end }}. */}}'] : [],
    ];
    const shuffled = parts.map((part) => [this.dice.below(100), part]).toSorted((x, y) => x[0] - y[0]);
    return [
      ...(chance(2) ? chosen : ['apiVersion: apiextensions.k8s.io/v1beta1']),
      'kind: CustomResourceDefinition',
      ...under(
        'metadata',
        `name: ${plural}.example.com`,
        chance(40) ? ['labels: {{- include "labels" . | nindent 4 }}'] : [],
        chance(30) ? this.maybe(under('annotations', 'keep: "yes"'), undefined, 60) : [],
      ),
      ...under(
        'spec',
        'group: example.com',
        under('names', 'kind: Widget', `plural: ${plural}`),
        ...shuffled.map(([, part]) => part),
      ),
    ];
  }

  object(depth) {
    const { chance, times } = this.dice;
    const field = (name) => under(name, this.field(depth + 1));
    const names = depth === 0 ? ['spec'] : times(1, 3, () => `field${this.count++}`);
    const fields = names.flatMap((name) =>
      this.maybe(depth === 0 ? under(name, this.object(1)) : field(name), field(name), depth === 0 ? 5 : 22),
    );
    return [
      ...(chance(70) ? ['type: object'] : []),
      ...(chance(25) ? this.maybe([`required: [${names[0]}]`]) : []),
      ...under('properties', fields),
    ];
  }

  field(depth) {
    const { chance, pick } = this.dice;
    if (depth < 3 && chance(25)) return this.object(depth);
    if (chance(2)) return [`{{- include "field" $ | nindent ${6 + 4 * depth} }}`];
    return pick(
      ['type: object'],
      [
        'type: integer',
        ...this.maybe([`maximum: ${pick('5', '{{ $most }}', '{{ $.Values.most }}')}`], ['maximum: 50'], 50),
      ],
      ['type: string', ...under('enum', '- none', '{{- range $.Values.colours }}', '- {{ . }}', '{{- end }}')],
      ['type: string', '{{- with $.Values.note }}', 'description: {{ .text | quote }}', '{{- end }}'],
      [
        'type: string',
        `description: ${pick('{{ include "about" $ }}', 'Write {{ "{{ a }}" }} or 5 {% b', '{{ if $on }}Some{{ else }}None{{ end }}')}`,
      ],
      [
        'type: string',
        'description: |',
        '  At most {{ $most }}.',
        '  {{- if $on }}',
        '  Switched on.',
        '  {{- end }}',
        '  The end.',
      ],
      ['type: array', ...this.maybe(under('items', 'type: object'), under('items', 'type: string'), 40)],
      [...this.maybe(['type: string'], ['type: integer'], 60), 'description: Either'],
    );
  }
}
