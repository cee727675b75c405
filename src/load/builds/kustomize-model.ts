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
import { readList } from '../../kubernetes/lists.js';
import type { Position } from '../../positions.js';
import { Builder, type Visit } from '../../sources/kustomize/model/builder.js';
import { ConfigText, type Place } from '../../sources/kustomize/model/config-text.js';
import { isComponent, isKustomizationFile, isRemote, settingOf } from '../../sources/kustomize/model/kustomization.js';
import { followNames } from '../../sources/kustomize/model/last-steps.js';
import { toResource, type Resource } from '../../sources/kustomize/model/resource.js';
import { crdsOfComposite, isComposite } from '../../sources/manifest/composite.js';
import { isCrd } from '../../sources/manifest/crd-places.js';
import {
  mayReachCrds,
  positionOf,
  unknownReplacement,
  unknownStep,
  unknownVars,
  type Unknown,
} from './kustomize-unknowns.js';
import { changesApi, stepsOnSpecOf } from './steps-on-spec.js';

/** An object as the model of kustomize builds it. */
export interface ModelledObject {
  /** Of a kind that the model does not follow, only its apiVersion, kind and metadata. */
  json: JsonObject;
  /** The file that it starts from. */
  file: string;
  /** The steps that may change more of it than its metadata, each with the files that it is written in. */
  stepsOnSpec: { files: string[]; text: string }[];
  /** Where its value at a path may have been written: by each step that changes it, the last first, and then in its file. */
  placesOf(path: Path): Required<Position>[];
}

export interface ModelledBuild {
  crds: ModelledObject[];
  objects: ModelledObject[];
  /** Those that any object comes from, also one that a patch deletes. */
  files: string[];
  unknowns: Unknown[];
  /** Whether a step that the model cannot follow may change one of `crds`. */
  isUncertain: boolean;
  /** Whether the model has followed each step, and found that it applies. */
  followsEveryStep: boolean;
  /** Whether the custom resources among `objects` are sure to be what kustomize builds. */
  knowsCustomResources: boolean;
  /** Whether it gets objects from what the model cannot see, such as a remote base. */
  hasUnseenSource: boolean;
}

/** Any other setting, such as `images` or `vars`, may change a custom resource in a way that the model does not follow. */
const FOLLOWED_SETTINGS =
  /^(apiVersion|kind|metadata|resources|bases|components|patches\w*|namespace|name(Prefix|Suffix)|common(Labels|Annotations)|labels|(configMap|secret)Generator|generatorOptions|sortOptions)$/i;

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
    return text.documents.flatMap((document) =>
      readList(document.value, [], false).items.map(({ object, at }) => {
        const resource = toResource(object, path, definesCrds(object) || this.isWhole(object));
        this.origins.set(resource.original, { document, at });
        return resource;
      }),
    );
  });

  /** `isWhole` says of which objects, besides CRDs, it is to keep more than the metadata. */
  constructor(private readonly isWhole: (object: JsonObject) => boolean = () => false) {}

  isComponent(directory: string): boolean {
    const kustomization = this.builder().open(directory);
    return kustomization !== undefined && isComponent(kustomization);
  }

  /** `inputs` are the files that the build reads. */
  build(directory: string, inputs: readonly string[]): ModelledBuild {
    const builder = this.builder();
    const gathered = builder.build(directory);
    const { resources, unseenSource } = gathered;
    const { visits } = builder;
    const objects = resources.filter(isPrinted).map((resource) => ({
      json: isCrd(resource.original) ? followNames(resource, gathered) : resource.value,
      file: resource.file,
      stepsOnSpec: definesCrds(resource.original) ? stepsOnSpecOf(resource, visits) : [],
      placesOf: (path: Path) => this.placesOf(resource, path, visits),
    }));
    const crds = objects.flatMap((object) => {
      if (!isComposite(object.json)) return object.json.kind === CRD_KIND ? [object] : [];
      return crdsOfComposite(object.json, () => undefined).flatMap(({ variants }) =>
        variants.map(({ json }) => ({ ...object, json })),
      );
    });

    const unfollowed = visits.flatMap((visit) => {
      const onCrds = visit.effects.filter(({ before }) => definesCrds(before.original));
      const cause =
        onCrds.length > 0 ? (visit.whyNotModelled ?? onCrds.find(({ failure }) => failure)?.failure) : undefined;
      if (cause !== undefined) return [unknownStep(visit, cause)];
      return visit.step.kind === 'replacement' && onCrds.some(changesApi) ? [unknownReplacement(visit)] : [];
    });
    unfollowed.push(...resources.filter(isPrinted).flatMap((resource) => unknownVars(resource, gathered)));
    const onUnseen = visits.filter((visit) => visit.gathered.unseenSource !== undefined && mayReachCrds(visit));
    const unknowns = [
      ...unfollowed,
      ...onUnseen.map((visit) => unknownStep(visit, 'it may change a CRD that cannot be seen here')),
      ...(unseenSource === undefined ? [] : inputs.flatMap((file) => this.unseenSourcesIn(file, builder))),
    ];
    const followsEveryStep = visits.every(isFollowed);
    const settings = inputs
      .filter(isKustomizationFile)
      .flatMap((file) => Object.keys(objectAt(this.openConfig(file)?.documents[0]?.value)));
    return {
      crds,
      objects,
      files: [...resources, ...visits.flatMap(({ effects }) => effects.map(({ before }) => before))].map(
        ({ file }) => file,
      ),
      unknowns,
      isUncertain: unfollowed.length > 0,
      followsEveryStep,
      knowsCustomResources: settings.every((key) => FOLLOWED_SETTINGS.test(key)) && followsEveryStep,
      hasUnseenSource: unseenSource !== undefined,
    };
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
      ...changing.toReversed().map((visit) => placeInStep(visit, path, definesCrds(original))),
      ...(origin ? [{ ...origin, at: [...origin.at, ...path] }] : []),
    ];
    return places.map(positionOf);
  }

  /** Remote bases, charts and generators, and the files that are listed but cannot be read. */
  private unseenSourcesIn(file: string, builder: Builder): Unknown[] {
    const directory = join(file, '..');
    const text = this.openConfig(file);
    const top = { file, line: 1, column: 1 };
    if (text?.fault && /\.(ya?ml|json)$|Kustomization$/.test(file))
      return [{ cause: 'it is no YAML', text: text.text, place: top }];
    const document = builder.open(directory)?.document;
    if (document?.owner !== text || !document) return [];

    const setting = (key: string): Json[] => listAt(settingOf(document.value, key));
    const hashes = (path: string): string[] =>
      [path, ...DISK.filesUnder(path)].map((each) => hashOf(DISK.read(each) ?? new Uint8Array()));
    const isUnseen = (reference: string): boolean =>
      isRemote(reference) ||
      hashes(resolve(directory, reference)).length + Number(isFile(resolve(directory, reference))) < 2;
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
      references.map((each) => hashes(resolve(directory, stringAt(each))));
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

/** kustomize leaves out what is marked as only an input of the build. */
function isPrinted({ value }: Resource): boolean {
  return (stringAt(value, 'metadata', 'annotations', 'config.kubernetes.io/local-config') || 'false') === 'false';
}

function definesCrds(object: JsonObject): boolean {
  return object.kind === CRD_KIND || isComposite(object);
}

/** kustomize fails on a patch that names no object, and a directive may ask for more than a plain merge. */
function isFollowed({ step, effects, whyNotModelled }: Visit): boolean {
  if (whyNotModelled !== undefined || effects.some(({ before, failure }) => failure && before.isWhole)) return false;
  if (step.kind !== 'patch') return true;
  const hasDirective =
    effects.some(({ before, after }) => before.isWhole && after) && /"\$[a-z]/.test(JSON.stringify(step.patch.value));
  return !hasDirective && (step.target !== undefined || effects.length > 0);
}

/** A change to a CRD is placed at its operation, and a fault of another object at the value. */
function placeInStep({ step }: Visit, path: Path, isAtOperation: boolean): Place {
  if (step.kind !== 'patch') return step.entry;
  const { patch: document } = step;
  if (!Array.isArray(document.value)) return { document, at: path };
  const steps = path.map(String);
  const operations = document.value.map((operation, index) => ({
    index,
    own: fromPointer(stringAt(operation, 'path')).filter((key) => key !== '-'),
    depth: fromPointer(stringAt(operation, 'path')).length,
  }));
  const touching = operations.filter(({ own }) => startsWith(own, steps) || startsWith(steps, own));
  const nearest = minBy(touching.toReversed(), ({ own }) => Math.abs(own.length - steps.length));
  const inValue =
    nearest && !isAtOperation && nearest.depth <= path.length ? ['value', ...path.slice(nearest.depth)] : [];
  return { document, at: [nearest?.index ?? 0, ...inValue] };
}
