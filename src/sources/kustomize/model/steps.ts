// Mirrors kustomize: configureBuiltinTransformers in api/internal/target/kusttarget_configplugin.go.
import { resolve } from 'node:path';
import { realPath } from '../../../files/paths.js';
import { isObject, listAt, objectAt, stringAt, type Json } from '../../../json.js';
import { CRD_KIND } from '../../../kubernetes/definition.js';
import type { ConfigDocument, ConfigText, Place } from './config-text.js';
import type { Section } from './field-specs.js';
import {
  isInlineText,
  isRemote,
  itemsOf,
  keyAsWritten,
  kustomizationIn,
  objectsOf,
  settingOf,
  valueOf,
  wholeOf,
  type Kustomization,
} from './kustomization.js';

export type PatchList = 'patchesStrategicMerge' | 'patches' | 'patchesJson6902' | 'transformers';

/** One thing that a kustomization does to the objects it has gathered. `entry` is where it says so. */
export type BuildStep = PatchStep | FieldsStep | ReplacementStep | UnknownStep;

export interface PatchStep {
  kind: 'patch';
  entry: Place;
  list: PatchList;
  patch: ConfigDocument;
  target: Json | undefined;
}

/** Sets a namespace, a name's prefix or suffix, labels or annotations. */
export interface FieldsStep {
  kind: 'fields';
  entry: Place;
  section: Section;
  value: Json | undefined;
  /** Its own field specs, and which others apply too. */
  specs: Place[];
  alsoUses: 'nothing' | 'built-in specs' | 'configurations';
}

export interface ReplacementStep {
  kind: 'replacement';
  entry: Place;
}

/** A plugin, or a patch that cannot be read. It may do anything to what its target selects, or to all. */
export interface UnknownStep {
  kind: 'unknown';
  entry: Place;
  target: Json | undefined;
  cause: string;
  /** What to do, where there is a better way than to take it out. */
  advice?: string;
}

/** Opens a file by its real path. Undefined where there is none. */
export type OpenConfig = (path: string) => ConfigText | undefined;

const SECTION_OF_TRANSFORMER = new Map<string, [Section, string][]>([
  ['NamespaceTransformer', [['namespace', 'namespace']]],
  ['PrefixTransformer', [['namePrefix', 'prefix']]],
  ['SuffixTransformer', [['nameSuffix', 'suffix']]],
  [
    'PrefixSuffixTransformer',
    [
      ['namePrefix', 'prefix'],
      ['nameSuffix', 'suffix'],
    ],
  ],
  ['LabelTransformer', [['commonLabels', 'labels']]],
  ['AnnotationsTransformer', [['commonAnnotations', 'annotations']]],
]);
const HARMLESS_TRANSFORMERS = [
  'ImageTagTransformer',
  'ReplicaCountTransformer',
  'HashTransformer',
  'SortOrderTransformer',
];

/** Reads the steps of a kustomization, in the order in which kustomize takes them. */
export class StepReader {
  private readonly top: Place;

  constructor(
    private readonly kustomization: Kustomization,
    private readonly open: OpenConfig,
  ) {
    this.top = wholeOf(kustomization.document);
  }

  read(): BuildStep[] {
    const { top } = this;
    return [
      ...this.customSchema(),
      ...this.patchList('patchesStrategicMerge'),
      ...this.patchList('patches'),
      ...this.setting('namespace'),
      ...this.setting('namePrefix'),
      ...this.setting('nameSuffix'),
      ...itemsOf(top, 'labels').map(labelsStep),
      ...this.setting('commonLabels'),
      ...this.setting('commonAnnotations'),
      ...this.patchList('patchesJson6902'),
      ...this.replacements(top),
      ...itemsOf(top, 'transformers').flatMap((entry) => this.transformersAt(entry, this.kustomization.directory, [])),
    ];
  }

  /** An OpenAPI schema for CRDs would give their lists merge keys. */
  private customSchema(): UnknownStep[] {
    const entry = { ...this.top, at: [keyAsWritten(valueOf(this.top), 'openapi')] };
    const reference = stringAt(settingOf(valueOf(entry), 'path'));
    const isForCrds = reference && this.textAt(entry, reference, false)?.text.includes(CRD_KIND);
    return isForCrds
      ? [{ kind: 'unknown', entry, target: undefined, cause: 'it decides how patches are merged into one' }]
      : [];
  }

  private setting(section: Section): FieldsStep[] {
    const { document } = this.top;
    const entry = { document, at: [keyAsWritten(document.value, section)] };
    const value = valueOf(entry);
    return value ? [{ kind: 'fields', entry, section, value, specs: [], alsoUses: 'configurations' }] : [];
  }

  private patchList(list: PatchList): BuildStep[] {
    return itemsOf(this.top, list).flatMap((entry) => this.patchesAt(entry, list));
  }

  /** An entry is a file's name, a patch, or a map with one of those and perhaps a target. */
  private patchesAt(entry: Place, list: PatchList): BuildStep[] {
    const value = valueOf(entry);
    const target = settingOf(value, 'target') ?? undefined;
    const inlineKey = ['patch', 'jsonOp', 'patches']
      .map((key) => keyAsWritten(value, key))
      .find((key) => stringAt(value, key));
    const reference = stringAt(isObject(value) ? settingOf(value, 'path') : value);
    if (!inlineKey && !reference) return [];

    const text = inlineKey
      ? entry.document.inline([...entry.at, inlineKey])
      : this.textAt(entry, reference, !isObject(value));
    if (!text || text.fault) {
      const cause = text?.fault
        ? `its patch cannot be read (${text.fault.message})`
        : 'the file of its patch is not there to be read';
      // A file that is missing fails the build, before and after alike, so only its target can go stale unnoticed.
      return text || target || isRemote(reference) ? [{ kind: 'unknown', entry, target, cause }] : [];
    }
    return text.documents.map(
      (patch) => oddPatch(patch, entry, target) ?? { kind: 'patch', entry, list, patch, target },
    );
  }

  private textAt(
    entry: Place,
    reference: string,
    mayBeInline: boolean,
    directory = this.kustomization.directory,
  ): ConfigText | undefined {
    if (mayBeInline && isInlineText(reference)) return entry.document.inline(entry.at);
    return isRemote(reference) ? undefined : this.open(realPath(resolve(directory, reference)));
  }

  private replacements(holder: Place): BuildStep[] {
    return itemsOf(holder, 'replacements').flatMap((entry): BuildStep[] => {
      const reference = stringAt(settingOf(valueOf(entry), 'path'));
      if (!reference) return [{ kind: 'replacement', entry }];
      const document = this.textAt(entry, reference, false)?.documents[0];
      if (!document)
        return [{ kind: 'unknown', entry, target: undefined, cause: 'the file of its replacement cannot be read' }];
      const places = Array.isArray(document.value) ? document.value.map((_, index) => [index]) : [[]];
      return places.map((at) => ({ kind: 'replacement', entry: { document, at } }));
    });
  }

  /** An entry is a transformer, a file of them, or a directory with a kustomization that gathers them. */
  private transformersAt(entry: Place, directory: string, visited: readonly string[]): BuildStep[] {
    const reference = stringAt(valueOf(entry));
    const unknown = (cause: string): BuildStep[] => [{ kind: 'unknown', entry, target: undefined, cause }];
    const inner = isInlineText(reference) || isRemote(reference) ? undefined : realPath(resolve(directory, reference));
    const innerFile = inner && kustomizationIn(inner);
    if (!innerFile) {
      const text = this.textAt(entry, reference, true, directory);
      return text && !text.fault
        ? text.documents.flatMap(objectsOf).flatMap((place) => this.transformer(place))
        : unknown('its transformers cannot be read');
    }

    const document = this.open(realPath(innerFile))?.documents[0];
    const onlyGathers = Object.keys(objectAt(document?.value)).every((key) =>
      /^(apiVersion|kind|metadata|resources|bases)$/i.test(key),
    );
    if (!document || !onlyGathers || visited.includes(inner))
      return unknown(`the kustomization in ${reference} changes the transformers that it gathers`);
    const listed = ['resources', 'bases'].flatMap((key) => itemsOf(wholeOf(document), key));
    return listed.flatMap((item) => this.transformersAt(item, inner, [...visited, inner]));
  }

  /** The paths in a transformer are relative to the kustomization that runs it. */
  private transformer(entry: Place): BuildStep[] {
    const config = valueOf(entry);
    const kind = stringAt(config, 'kind');
    const isBuiltIn = stringAt(config, 'apiVersion') === 'builtin';
    if (isBuiltIn && /^Patch(Json6902|StrategicMerge)?Transformer$/.test(kind)) {
      return [...itemsOf(entry, 'paths'), entry].flatMap((place) => this.patchesAt(place, 'transformers'));
    }
    if (isBuiltIn && kind === 'ReplacementTransformer') return this.replacements(entry);
    if (isBuiltIn && HARMLESS_TRANSFORMERS.includes(kind)) return [];

    const sections = isBuiltIn ? SECTION_OF_TRANSFORMER.get(kind) : undefined;
    if (!sections)
      return [
        { kind: 'unknown', entry, target: undefined, cause: `what ${kind || 'this transformer'} does is not known` },
      ];
    return sections.map(([section, key]) => {
      const value = settingOf(section === 'namespace' ? settingOf(config, 'metadata') : config, key);
      return { kind: 'fields', entry, section, value, specs: itemsOf(entry, 'fieldSpecs'), alsoUses: 'nothing' };
    });
  }
}

/** Forms that kustomize takes, and that cannot be rewritten. */
function oddPatch(patch: ConfigDocument, entry: Place, target: Json | undefined): UnknownStep | undefined {
  if (Array.isArray(patch.value) && !patch.isOnlyDocument) {
    const cause = 'only the first YAML document of its operations is applied';
    return { kind: 'unknown', entry, target, cause, advice: 'remove the others, even empty ones' };
  }
  const items = listAt(patch.value, 'items');
  if (items.length === 0 || !(target || items.some((item) => stringAt(item, 'kind') === CRD_KIND))) return undefined;
  return {
    kind: 'unknown',
    entry,
    target,
    cause: 'its patch is a List',
    advice: 'make each item a document of its own',
  };
}

function labelsStep(entry: Place): FieldsStep {
  const label = valueOf(entry);
  const alsoUses = settingOf(label, 'includeSelectors') === true ? 'configurations' : 'built-in specs';
  return {
    kind: 'fields',
    entry,
    section: 'commonLabels',
    value: settingOf(label, 'pairs'),
    specs: itemsOf(entry, 'fields'),
    alsoUses,
  };
}
