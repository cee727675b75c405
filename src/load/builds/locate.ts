import { join } from 'node:path';
import once from 'lodash/once.js';
import { InputError } from '../../errors.js';
import { DISK, textOf } from '../../files/tree.js';
import { stringAt, type JsonObject, type Path } from '../../json.js';
import { groupOf } from '../../kubernetes/api-groups.js';
import { nameOf } from '../../kubernetes/definition.js';
import type { Position } from '../../positions.js';
import { objectsInText, type Item } from '../../sources/manifest/objects.js';
import { lex } from '../../sources/template/lexer.js';
import { FILLER, withFiller } from '../../sources/template/lines.js';
import type { ModelledBuild } from './kustomize-model.js';
import type { Project } from './project.js';

// Leads from an object that a program has built back to the line that the user wrote.

export type Locate = (path: Path) => Required<Position>;

/** In the patch that last set the value, or else in the file that the object comes from. */
export function locateInKustomization(project: Project, model: () => ModelledBuild, object: JsonObject): Locate {
  const modelled = once(() => {
    const { crds, objects } = model();
    const named = [...crds, ...objects].filter(
      ({ json }) => isSameKind(json, object) && nameOf(json) === nameOf(object),
    );
    return named.find(({ json }) => namespaceOf(json) === namespaceOf(object)) ?? named[0];
  });
  const written = locateInFiles(project, project.inputs, object);
  return (path) => modelled()?.placesOf(path)[0] ?? written(path);
}

/** In the template that printed it, or in the file that this template printed. `source` is relative to the chart. */
export function locateInChart(project: Project, source: string, object: JsonObject): Locate {
  const template = join(project.directory, source);
  // A packaged subchart has no file of its own.
  if (!DISK.has(template)) return () => ({ file: project.file, line: 1, column: 1 });
  const others = project.inputs.filter((file) => /\.(ya?ml|json)$/.test(file) && !file.includes('templates'));
  return locateInFiles({ file: template }, [template, ...others], object);
}

/** A template may compute the name, so in the first file the kind alone will do. */
function locateInFiles(fallback: { file: string }, files: readonly string[], object: JsonObject): Locate {
  const found = once(() => {
    for (const file of files) {
      const ofKind = itemsOfKind(textOf(file, DISK), object);
      const named = ofKind.find((item) => nameOf(item.object) === nameOf(object));
      const item =
        named ?? (file === fallback.file ? ofKind.find((each) => mayBeNamed(each.object, object)) : undefined);
      if (item) return { file, item };
    }
    return undefined;
  });
  return (path) => ({ line: 1, column: 1, ...found()?.item.positionOf(path), file: found()?.file ?? fallback.file });
}

function itemsOfKind(text: string, object: JsonObject): Item[] {
  const items = text.includes(stringAt(object, 'kind')) ? [...objectsInText(withoutActions(text))] : [];
  return items.flatMap((item) => (!('code' in item) && item.object.kind === object.kind ? [item] : []));
}

/** YAML with the same lines: an action that stands alone becomes spaces, and any other a word. */
function withoutActions(text: string): string {
  try {
    const filled = withFiller(text, lex(text, 'go'));
    const alone = new RegExp(`^[ \\t]*${FILLER}[ \\t${FILLER}]*\\r?$`, 'gm');
    // An action may run over several lines, which have to stay.
    const withLineEnds = filled.replaceAll(FILLER, (filler, offset: number) => (text[offset] === '\n' ? '\n' : filler));
    return withLineEnds.replaceAll(alone, (line) => ' '.repeat(line.length));
  } catch (error) {
    if (error instanceof InputError) return text;
    throw error;
  }
}

function mayBeNamed(written: JsonObject, built: JsonObject): boolean {
  return nameOf(written)
    .split(FILLER)
    .every((piece) => nameOf(built).includes(piece));
}

function isSameKind(a: JsonObject, b: JsonObject): boolean {
  return a.kind === b.kind && groupOf(a) === groupOf(b);
}

function namespaceOf(object: JsonObject): string {
  return stringAt(object, 'metadata', 'namespace');
}
