import { dirname, join } from 'node:path';
import { ancestors } from '../files/paths.js';
import { DISK, textOf } from '../files/tree.js';
import { listAt, objectAt, stringAt, type JsonObject } from '../json.js';
import { qualifiedKindOf } from '../kubernetes/api-groups.js';
import { objectsInText } from '../sources/manifest/objects.js';
import type { ScannedFile } from './scan.js';

const GROUPS = ['kustomize.toolkit.fluxcd.io', 'argoproj.io'];

/** The directories that a Flux Kustomization or an Argo CD Application among some files may deploy. */
export function directoriesOfControllers(files: readonly ScannedFile[]): Set<string> {
  const holders = files.filter(({ usedGroups }) => usedGroups.some((group) => GROUPS.includes(group)));
  return new Set(
    holders.flatMap(({ real }) => {
      const items = [...objectsInText(textOf(real, DISK))];
      const paths = items
        .flatMap((item) => ('code' in item ? [] : pathsIn(item.object)))
        .filter((path) => /\w/.test(path));
      // A path starts at the top of the repository, which may be any directory above.
      return paths.flatMap((path) => ancestors(dirname(real)).map((top) => join(top, path, '.')));
    }),
  );
}

function pathsIn(object: JsonObject): string[] {
  const spec = objectAt(object, 'spec');
  const kind = qualifiedKindOf(object);
  if (kind === 'Kustomization.kustomize.toolkit.fluxcd.io') return [stringAt(spec, 'path')];
  const isSet = kind === 'ApplicationSet.argoproj.io';
  const application = isSet ? objectAt(spec, 'template', 'spec') : spec;
  const sources =
    isSet || kind === 'Application.argoproj.io' ? [application.source, ...listAt(application, 'sources')] : [];
  return sources.map((source) => stringAt(source, 'path'));
}
