import { basename, dirname, resolve } from 'node:path';
import { listAt, objectAt, stringAt, valueAt, type JsonObject, type Path } from '../../json.js';
import type { ScannedFile } from '../scan.js';
import type { EditableDocument } from './editable.js';
import type { Workspace } from './workspace.js';

/** Where a kustomization lists a patch. */
export interface PatchEntry {
  /** The kustomization, or one of its transformers. */
  listedIn: ScannedFile;
  document: EditableDocument;
  at: Path;
  /** The patch's file, or the place of its text in `document`. */
  source: { file: ScannedFile | undefined } | { inline: Path };
  target: JsonObject | undefined;
}

export interface Kustomization {
  file: ScannedFile;
  folder: string;
  document: EditableDocument;
  isComponent: boolean;
  /** Absolute paths of files and folders. */
  resources: string[];
  /** In the order in which kustomize applies them. */
  patches: PatchEntry[];
  /** Other files that may hold selectors and field paths. */
  configurations: ScannedFile[];
}

export function isKustomization({ path }: ScannedFile): boolean {
  return /^(kustomization\.ya?ml|Kustomization)$/.test(basename(path));
}

export function readKustomization(file: ScannedFile, workspace: Workspace): Kustomization | undefined {
  const document = workspace.open(file)?.editable.documents[0];
  if (!document) {
    workspace.release(file);
    return undefined;
  }
  const folder = dirname(file.real);
  const paths = (key: string): string[] =>
    listAt(document.value, key).map((item) => resolve(folder, stringAt(item) || stringAt(item, 'path')));
  const filesOf = (...keys: string[]): ScannedFile[] =>
    keys.flatMap(paths).flatMap((path) => workspace.fileAt(path) ?? []);

  const entry = (listedIn: ScannedFile, holder: EditableDocument, at: Path): PatchEntry => {
    const item = valueAt(holder.value, at);
    const inlineKey = ['patch', 'jsonOp', 'patches'].find((key) => stringAt(item, key));
    const name = stringAt(item) || stringAt(item, 'path');
    const inline = inlineKey ? [...at, inlineKey] : /\n|^\s*\{/.test(name) ? at : undefined;
    const source = inline ? { inline } : { file: workspace.fileAt(resolve(folder, name)) };
    return {
      listedIn,
      document: holder,
      at,
      source,
      target: valueAt(item, ['target']) ? objectAt(item, 'target') : undefined,
    };
  };
  const listed = (listedIn: ScannedFile, holder: EditableDocument, key: string): PatchEntry[] =>
    listAt(holder.value, key).map((_, index) => entry(listedIn, holder, [key, index]));
  const inTransformers = filesOf('transformers').flatMap((transformer) =>
    (workspace.open(transformer)?.editable.documents ?? [])
      .filter(({ value }) => stringAt(value, 'kind').startsWith('Patch'))
      .flatMap((holder) => [entry(transformer, holder, []), ...listed(transformer, holder, 'paths')]),
  );
  // kubebuilder's configuration counts even while it is commented out.
  const conventional = workspace.fileAt(resolve(folder, 'kustomizeconfig.yaml'));
  return {
    file,
    folder,
    document,
    isComponent: stringAt(document.value, 'kind') === 'Component',
    resources: ['resources', 'bases', 'components'].flatMap(paths),
    patches: [
      ...['patchesStrategicMerge', 'patches', 'patchesJson6902'].flatMap((key) => listed(file, document, key)),
      ...inTransformers,
    ],
    configurations: [
      ...new Set([
        ...filesOf('configurations', 'transformers', 'replacements'),
        ...(conventional ? [conventional] : []),
      ]),
    ],
  };
}
