import { basename, join, relative, sep } from 'node:path';
import { realPath } from '../../files/paths.js';
import { findProgram } from '../../files/programs.js';
import { DISK, textOf } from '../../files/tree.js';
import { CRD_KIND, V1, V1BETA1 } from '../../kubernetes/definition.js';
import { isSubchart, settingsIn } from '../../sources/helm/chart/chart.js';
import { CURRENT_CLUSTER, LAST_OLD_CLUSTER, versionOf } from '../../sources/template/cluster.js';
import { withoutValues } from './failure.js';
import type { Project } from './project.js';

const ASKS_FOR_OLD_API = /(\bhas\s+["`])apiextensions\.k8s\.io\/v1beta1(["`])/gi;

export function helmProject(folder: string): Project {
  const helm = findProgram('helm');
  // A schema for the values may refer to another on the network.
  const files = DISK.filesUnder(folder).filter(
    (path) => basename(path) !== 'values.schema.json' && !relative(folder, path).split(sep).includes('.git'),
  );
  const hasArchives = files.some((path) => /\.(tgz|tar\.gz)$/.test(path));
  return {
    name: relative('', join(folder, 'Chart.yaml')),
    inputs: files.map(realPath),
    reads: [...files, ...files.map(realPath)],
    mayReadMore: false,
    obstacle: helm ? undefined : 'helm is not on the PATH',
    asksTheCluster: true,
    isPartOfAnother: isSubchart(folder, DISK),
    async build(stage, workshop) {
      const isOld = stage === 'original-on-old';
      const apis = (isOld ? [V1, V1BETA1] : [V1]).flatMap((api) => [api, `${api}/${CRD_KIND}`]);
      const copy = workshop.copy(stage, files, folder, isOld ? (text) => text : withoutOldApi);
      const result = await workshop.run(helm ?? '', [
        'template',
        'release-name',
        copy,
        '--include-crds',
        `--kube-version=${versionOf(isOld ? LAST_OLD_CLUSTER : CURRENT_CLUSTER)}`,
        ...apis.map((api) => `--api-versions=${api}`),
        ...(hasArchives ? ['--skip-schema-validation'] : []),
      ]);
      if (result.failure === undefined) return result;
      const values = files
        .filter((path) => basename(path) === 'values.yaml')
        .map((path) => settingsIn(textOf(path, DISK)));
      return { failure: withoutValues(result.failure, values) };
    },
  };
}

/** With no cluster, Helm says that v1beta1 is served, and no flag takes that back. So the copy asks for what never is. */
function withoutOldApi(text: string): string {
  return text.replaceAll(ASKS_FOR_OLD_API, '$1apiextensions.k8s.io/removed$2');
}
