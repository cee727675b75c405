import { basename, join, relative, sep } from 'node:path';
import { asArgument, realPath } from '../../files/paths.js';
import { findProgram, howToSeeMore, knownCauseOf, type KnownCause, type ProgramFailure } from '../../files/programs.js';
import { DISK, textOf } from '../../files/tree.js';
import { CRD_KIND, V1, V1BETA1 } from '../../kubernetes/definition.js';
import { isSubchart, settingsIn } from '../../sources/helm/chart/chart.js';
import { CURRENT_CLUSTER, LAST_OLD_CLUSTER, versionOf } from '../../sources/template/cluster.js';
import { ofHelmFailure } from './fingerprints.js';
import type { BuildFailure, Project } from './project.js';

export const RELEASE_NAME = 'release-name';

const ASKS_FOR_OLD_API = /(\bhas\s+["`])apiextensions\.k8s\.io\/v1beta1(["`])/gi;

const CAUSES: KnownCause[] = [
  [/execution error at/, 'a template stops with `fail` or `required`'],
  [/missing in charts\/ directory/, 'a dependency is missing from charts/, so run `helm dependency build`'],
  [/YAML parse error on/, 'a template does not render to YAML'],
  [/function "[^"]*" not defined/, 'a template calls a function that is not defined'],
  [/parse error (at|in)/, 'a template cannot be parsed'],
  [/nil pointer evaluating/, 'a template reads a field of a value that is not set'],
  [/no template "[^"]*" associated|template "[^"]*" not defined/, 'a template includes one that is not defined'],
  [/executing "[^"]*" at/, 'an action of a template fails'],
  [/chart requires kubeVersion/, 'its kubeVersion excludes this release of Kubernetes'],
  [/library charts? (are|is) not installable/, 'it is a library chart'],
  [/cannot load values\.yaml/, 'its values.yaml is no YAML'],
  [/meet the specifications of the schema/, 'its values do not fit their schema'],
  [/Chart\.yaml|validation: chart\.|validation: dependenc/, 'its Chart.yaml is not valid'],
];

export function helmProject(directory: string): Project {
  const helm = findProgram('helm');
  // A schema for the values may refer to another on the network.
  const files = DISK.filesUnder(directory).filter(
    (path) => basename(path) !== 'values.schema.json' && !relative(directory, path).split(sep).includes('.git'),
  );
  const hasArchives = files.some((path) => /\.(tgz|tar\.gz)$/.test(path));
  return {
    kind: 'chart',
    directory,
    file: join(directory, 'Chart.yaml'),
    inputs: files.map(realPath),
    reads: [...files, ...files.map(realPath)],
    patches: [],
    missingProgram: helm ? undefined : 'helm is not on the PATH',
    isPartOfAnother: isSubchart(directory, DISK),
    async build({ stage, minor = CURRENT_CLUSTER.minor, apiVersions = [], isUpgrade, overrides = [] }, workshop) {
      const isOld = stage === 'original-on-old';
      const apis = (isOld ? [V1, V1BETA1] : [V1]).flatMap((api) => [api, `${api}/${CRD_KIND}`]);
      const copy = workshop.copy(stage, files, directory, isOld ? (text) => text : withoutOldApi);
      const { output, failure } = await workshop.run(helm ?? '', [
        'template',
        RELEASE_NAME,
        copy,
        '--include-crds',
        `--kube-version=${versionOf(isOld ? LAST_OLD_CLUSTER : { minor })}`,
        ...[...apis, ...apiVersions].map((api) => `--api-versions=${api}`),
        ...(isUpgrade ? ['--is-upgrade'] : []),
        ...overrides.map(({ path, value }) => `--set=${path.join('.')}=${value}`),
        ...(hasArchives ? ['--skip-schema-validation'] : []),
      ]);
      return failure ? { failure: describeFailure(failure, directory, files) } : { output };
    },
  };
}

function describeFailure(failure: ProgramFailure, directory: string, files: readonly string[]): BuildFailure {
  // Helm names a template after its chart, and puts that before any text of the user's.
  const [, name = '', line] =
    /[\s("][^\s/("]+\/((?:charts|templates)\/[^\s:)"]+)(?::(\d+)[:)])?/.exec(failure.errors) ?? [];
  const place = files.includes(join(directory, name)) ? `, in ${name}${line ? `:${line}` : ''}` : '';
  const values = files.filter((path) => basename(path) === 'values.yaml').map((path) => settingsIn(textOf(path, DISK)));
  return {
    reason: `helm failed: ${knownCauseOf(failure, CAUSES)}${place}; ${howToSeeMore('helm', 'template', asArgument(directory))}`,
    fingerprint: ofHelmFailure(failure, values),
    isDeliberate: /execution error at|chart requires kubeVersion/.test(failure.errors),
  };
}

/** With no cluster, Helm says that v1beta1 is served, and no flag takes that back. So the copy asks for what never is. */
function withoutOldApi(text: string): string {
  return text.replaceAll(ASKS_FOR_OLD_API, '$1apiextensions.k8s.io/removed$2');
}
