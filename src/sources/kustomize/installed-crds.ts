import { join, resolve } from 'node:path';
import memoize from 'lodash/memoize.js';
import minBy from 'lodash/minBy.js';
import { hashOf } from '../../files/encoding.js';
import { isFile } from '../../files/paths.js';
import { readText } from '../../files/read.js';
import { DISK } from '../../files/tree.js';
import {
  fromPointer,
  isSameJson,
  listAt,
  objectAt,
  startsWith,
  stringAt,
  valueAt,
  type Json,
  type JsonObject,
  type Path,
} from '../../json.js';
import { CRD_KIND } from '../../kubernetes/definition.js';
import type { Position } from '../../positions.js';
import { Builder, type Visit } from './model/builder.js';
import { ConfigText, type Place } from './model/config-text.js';
import { isComponent, isRemote, settingOf, valueOf } from './model/kustomization.js';
import { isCrd, toResource, type Resource } from './model/resource.js';

/** A CRD as the model of kustomize builds it. */
export interface ModelledCrd {
  json: JsonObject;
  /** The file that it starts from. */
  file: string;
  /** Where its value at a path may have been written: by each step that changes it, the last first, and then in its file. */
  placesOf(path: Path): Required<Position>[];
}

export interface ModelledBuild {
  crds: ModelledCrd[];
  /** What the model cannot follow, and that may make or change a CRD. Each has a text that changes when it does. */
  unknowns: { cause: string; text: string; place: Required<Position> }[];
  /** Whether a step that the model cannot follow may change one of `crds`. */
  isUncertain: boolean;
}

/** Builds kustomizations in the model, and reads each file once. */
export class KustomizeModel {
  private readonly openConfig = memoize((path: string): ConfigText | undefined => {
    const source = isFile(path) ? readText({ path }) : undefined;
    return source && 'text' in source ? new ConfigText(path, source.text) : undefined;
  });
  private readonly origins = new Map<JsonObject, Place>();
  private readonly resourcesIn = memoize((path: string): Resource[] | undefined => {
    const text = this.openConfig(path);
    if (!text || text.fault) return undefined;
    const places = text.documents.flatMap((document) => objectPlaces({ document, at: [] }));
    return places.map((place) => {
      const resource = toResource(objectAt(valueOf(place)), path);
      this.origins.set(resource.original, place);
      return resource;
    });
  });

  isComponent(folder: string): boolean {
    const kustomization = this.builder().open(folder);
    return kustomization !== undefined && isComponent(kustomization);
  }

  /** `inputs` are the files that the build reads. */
  build(folder: string, inputs: readonly string[]): ModelledBuild {
    const builder = this.builder();
    const { resources, unseenSource } = builder.build(folder);
    const { visits } = builder;
    const crds = resources.filter(isCrd).map((resource) => ({
      json: resource.value,
      file: resource.file,
      placesOf: (path: Path) => this.placesOf(resource, path, visits),
    }));

    const unfollowed = visits.flatMap((visit) => {
      const onCrds = visit.effects.filter(({ before }) => isCrd(before));
      const cause =
        onCrds.length > 0 ? (visit.whyNotModelled ?? onCrds.find(({ failure }) => failure)?.failure) : undefined;
      return cause === undefined ? [] : [unknownStep(visit, cause)];
    });
    const onUnseen = visits.filter((visit) => visit.gathered.unseenSource !== undefined && mayReachCrds(visit));
    const unknowns = [
      ...unfollowed,
      ...onUnseen.map((visit) => unknownStep(visit, 'it may change a CRD that cannot be seen here')),
      ...(unseenSource === undefined ? [] : inputs.flatMap((file) => this.unseenSourcesIn(file, builder))),
    ];
    return { crds, unknowns, isUncertain: unfollowed.length > 0 };
  }

  private builder(): Builder {
    return new Builder({ openConfig: this.openConfig, resourcesIn: this.resourcesIn });
  }

  private placesOf({ original }: Resource, path: Path, visits: readonly Visit[]): Required<Position>[] {
    const changing = visits.filter(({ effects }) =>
      effects.some(
        ({ before, after }) =>
          before.original === original && !isSameJson(valueAt(before.value, path), valueAt(after?.value, path)),
      ),
    );
    const origin = this.origins.get(original);
    const places = [
      ...changing.toReversed().map((visit) => placeInStep(visit, path)),
      ...(origin ? [{ ...origin, at: [...origin.at, ...path] }] : []),
    ];
    return places.map(positionOf);
  }

  /** Remote bases, charts and generators, and the files that are listed but cannot be read. */
  private unseenSourcesIn(file: string, builder: Builder): ModelledBuild['unknowns'] {
    const folder = join(file, '..');
    const text = this.openConfig(file);
    const top = { file, line: 1, column: 1 };
    if (text?.fault && /\.(ya?ml|json)$|Kustomization$/.test(file))
      return [{ cause: 'it is no YAML', text: text.text, place: top }];
    const document = builder.open(folder)?.document;
    if (document?.owner !== text || !document) return [];

    const setting = (key: string): Json[] => listAt(settingOf(document.value, key));
    const hashes = (path: string): string[] =>
      [path, ...DISK.filesUnder(path)].map((each) => hashOf(DISK.read(each) ?? new Uint8Array()));
    const isUnseen = (reference: string): boolean =>
      isRemote(reference) || hashes(resolve(folder, reference)).length + Number(isFile(resolve(folder, reference))) < 2;
    const unseen = ['resources', 'bases', 'components']
      .flatMap(setting)
      .map((each) => stringAt(each))
      .filter(isUnseen);
    const charts = ['helmCharts', 'helmChartInflationGenerator'].flatMap(setting);
    const home = stringAt(settingOf(document.value, 'helmGlobals'), 'chartHome') || 'charts';
    const ofCharts = charts.flatMap((chart) => [
      join(home, stringAt(chart, 'name')),
      stringAt(chart, 'valuesFile') || home,
      ...listAt(chart, 'additionalValuesFiles'),
    ]);
    const withContent = (references: Json[]): string[][] =>
      references.map((each) => hashes(resolve(folder, stringAt(each))));
    return [
      ...unseen.map((reference) => ({
        cause: 'it lists a base or a file that is remote or missing',
        text: reference,
        place: top,
      })),
      ...(charts.length > 0
        ? [{ cause: 'it inflates a Helm chart', text: JSON.stringify([charts, withContent(ofCharts)]), place: top }]
        : []),
      ...setting('generators').map((generator) => ({
        cause: 'it runs a generator',
        text: JSON.stringify([generator, withContent([generator])]),
        place: top,
      })),
    ];
  }
}

function objectPlaces(place: Place): Place[] {
  const { items } = objectAt(valueOf(place));
  return Array.isArray(items)
    ? items.flatMap((_item, index) => objectPlaces({ ...place, at: [...place.at, 'items', index] }))
    : [place];
}

function mayReachCrds({ step }: Visit): boolean {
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

function unknownStep({ step }: Visit, cause: string): ModelledBuild['unknowns'][number] {
  const text = JSON.stringify([valueOf(step.entry), step.kind === 'patch' && step.patch.value]);
  return { cause, text, place: positionOf(step.entry) };
}

function placeInStep({ step }: Visit, path: Path): Place {
  if (step.kind !== 'patch') return step.entry;
  const { patch: document } = step;
  if (!Array.isArray(document.value)) return { document, at: path };
  const steps = path.map(String);
  const operations = document.value.map((operation, index) => ({
    index,
    own: fromPointer(stringAt(operation, 'path')).filter((key) => key !== '-'),
  }));
  const touching = operations.filter(({ own }) => startsWith(own, steps) || startsWith(steps, own));
  const nearest = minBy(touching.toReversed(), ({ own }) => Math.abs(own.length - steps.length));
  return { document, at: [nearest?.index ?? 0] };
}

function positionOf({ document, at }: Place): Required<Position> {
  return { ...document.positionOf(at), file: document.owner.file };
}
