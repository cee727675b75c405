import { basename, relative } from 'node:path';
import { asArgument } from '../../files/paths.js';
import { findProgram, howToSeeMore, knownCauseOf, type KnownCause, type ProgramFailure } from '../../files/programs.js';
import { inputsOf } from '../../sources/kustomize/model/inputs.js';
import { kustomizationIn } from '../../sources/kustomize/model/kustomization.js';
import { ofKustomizeFailure } from './fingerprints.js';
import type { Project } from './project.js';

/** Many projects need this. The copy that is built holds nothing but their own files. */
const ANY_FILE = '--load-restrictor=LoadRestrictionsNone';

const CAUSES: KnownCause[] = [
  [/loading KV pairs|(env|literal|file) source/i, 'an input of a secretGenerator or a configMapGenerator is malformed'],
  [/already registered id|ID conflict/, 'two objects have the same kind, namespace and name'],
  [/no matches for Id|failed to find unique target|no resource matches/, 'a patch has no object to apply to'],
  [
    /operation does not apply|nonexistent key|missing value|testing value|invalid index/,
    'an operation of a JSON patch does not apply',
  ],
  [/missing (metadata\.name|kind|Resource metadata)/, 'an object or a patch has no kind or no name'],
  [/unable to parse SM or JSON patch|must specify a target/, 'a patch cannot be read, or lacks its target'],
  [/MalformedYAMLError|yaml: |converting YAML/, 'a file is no YAML that kustomize reads'],
  [/cycle detected/, 'it includes itself'],
  [/unknown field|invalid Kustomization|cannot unmarshal|kustomization\.yaml is empty/, 'a kustomization is not valid'],
  [/expected kind/, 'a component is listed as a resource, or the reverse'],
  [/multiple kustomization files/, 'a directory has several kustomization files'],
  [
    /replacement|nothing selected by|multiple matches for selector/,
    'a replacement does not find its source or its target',
  ],
  [/cannot be mapped to a field|field specified in var/, 'a var does not find its object or its field'],
  [/cannot merge or replace/, 'a generator has nothing to merge with'],
  [/no such file or directory/, 'a file that it lists is missing'],
];

/** `newFiles` are those that the migration creates, which the original does not list yet. */
export function kustomizeProject(directory: string, newFiles: readonly string[] = []): Project {
  const kustomize = findProgram('kustomize');
  const program = kustomize ?? findProgram('kubectl');
  const command = kustomize ? ['kustomize', 'build'] : ['kubectl', 'kustomize'];
  const { files, patches, links, obstacle } = inputsOf(directory);
  return {
    kind: 'kustomization',
    directory,
    file: kustomizationIn(directory) ?? directory,
    inputs: files,
    reads: [...files, ...links.keys()],
    patches,
    obstacle,
    missingProgram: program ? undefined : 'neither kustomize nor kubectl is on the PATH',
    async build({ stage }, workshop) {
      const copy = workshop.copy(stage, [...files, ...newFiles], directory);
      for (const [path, real] of links) workshop.link(stage, path, real);
      const { output, failure } = await workshop.run(program ?? '', [...command.slice(1), ANY_FILE, copy]);
      if (!failure) return { output };
      const cause = knownCauseOf(failure, CAUSES) + placeOf(failure, directory, files);
      const reason = `kustomize failed: ${cause}; ${howToSeeMore(...command, ANY_FILE, asArgument(directory))}`;
      return { failure: { reason, fingerprint: ofKustomizeFailure(failure) } };
    },
  };
}

/** kustomize quotes the file that it was reading last, after each base that led to it. */
function placeOf({ errors }: ProgramFailure, directory: string, files: readonly string[]): string {
  const quoted = Array.from(errors.matchAll(/(?:from|path:?) ['"]([^'"]+)['"]/g), ([, path = '']) => basename(path));
  const [file, other] = files.filter((path) => basename(path) === quoted.at(-1));
  return file !== undefined && other === undefined ? `, in ${relative(directory, file)}` : '';
}
