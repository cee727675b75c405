import { isFile } from '../../files/paths.js';
import { DISK, textOf } from '../../files/tree.js';
import { listAt, objectAt, stringAt, type Json } from '../../json.js';
import { CRD_KIND, nameOf } from '../../kubernetes/definition.js';
import type { Position } from '../../positions.js';
import type { Visit } from '../../sources/kustomize/model/builder.js';
import type { Place } from '../../sources/kustomize/model/config-text.js';
import { inputsOf } from '../../sources/kustomize/model/inputs.js';
import { settingOf, valueOf } from '../../sources/kustomize/model/kustomization.js';
import { finishCrd, followNames } from '../../sources/kustomize/model/last-steps.js';
import { isCrd, type Gathered, type Resource } from '../../sources/kustomize/model/resource.js';
import { selects } from '../../sources/kustomize/model/selectors.js';
import { differsInApi } from './steps-on-spec.js';

/** Something that the model of kustomize cannot follow, and that may make or change a CRD. */
export interface Unknown {
  cause: string;
  /** Changes when it does. */
  text: string;
  place: Required<Position>;
}

/** The model does not know the value of a var, so it goes by the objects that the vars are taken from. */
export function unknownVars(resource: Resource, gathered: Gathered): Unknown[] {
  const [first] = gathered.vars;
  if (!first || !isCrd(resource)) return [];
  if (!differsInApi(followNames(resource, gathered), finishCrd(resource, gathered))) return [];
  const vars = gathered.vars.map(valueOf);
  const names = new Set(vars.map((each) => stringAt(settingOf(settingOf(each, 'objref'), 'name'))));
  const sources = gathered.resources.filter(
    ({ original, value }) => names.has(nameOf(original)) || names.has(nameOf(value)),
  );
  const text = JSON.stringify([vars, contentOf(sources), sources.map(({ value }) => value.metadata)]);
  return [{ cause: 'a var is filled into one of its CRDs', text, place: positionOf(first) }];
}

export function unknownReplacement(visit: Visit): Unknown {
  const source = settingOf(valueOf(visit.step.entry), 'source');
  const content = contentOf(visit.gathered.resources.filter((resource) => selects(source, resource)));
  const unknown = unknownStep(visit, 'a replacement copies a value into it');
  return { ...unknown, text: unknown.text + JSON.stringify(content) };
}

export function mayReachCrds({ step }: Visit): boolean {
  if (step.kind === 'fields') return false;
  if (step.kind === 'replacement')
    return listAt(settingOf(valueOf(step.entry), 'targets')).some((target) => mayBeCrd(objectAt(target, 'select')));
  return mayBeCrd(step.target ?? (step.kind === 'patch' ? step.patch.value : undefined));
}

/** A target's kind is a pattern. */
function mayBeCrd(target: Json | undefined): boolean {
  const kind = stringAt(settingOf(target, 'kind'));
  return kind === CRD_KIND || !/^\w+$/.test(kind);
}

export function unknownStep({ step }: Visit, cause: string): Unknown {
  const text = JSON.stringify([valueOf(step.entry), step.kind === 'patch' && step.patch.value]);
  return { cause, text, place: positionOf(step.entry) };
}

export function positionOf({ document, at }: Place): Required<Position> {
  return { ...document.exactPositionOf(at), file: document.owner.file };
}

/** What some objects are made from: their files, and the steps that were applied to them. */
function contentOf(sources: readonly Resource[]): unknown[] {
  // A generated ConfigMap has the directory of its kustomization for a file.
  const files = sources.flatMap(({ file }) => (isFile(file) ? [file] : inputsOf(file).files));
  return [files.map((file) => textOf(file, DISK)), sources.map(({ history }) => history)];
}
