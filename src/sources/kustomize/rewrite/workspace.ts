import { relative } from 'node:path';
import type { TransformResult } from '../../../../transforms/engine/run.js';
import type { TextFile } from '../../../files/encoding.js';
import { isFile } from '../../../files/paths.js';
import { readText } from '../../../files/read.js';
import { listAt, objectAt, stringAt, type Json, type JsonObject } from '../../../json.js';
import { CRD_KIND, V1BETA1 } from '../../../kubernetes/definition.js';
import { readList } from '../../../kubernetes/lists.js';
import type { Settings } from '../../../migrate/settings.js';
import { transformCrd } from '../../../migrate/transform-crd.js';
import { migrateFile } from '../../migrate-file.js';
import type { TextContext } from '../../text-kind.js';
import type { ProjectFiles } from '../model/builder.js';
import { ConfigText } from '../model/config-text.js';
import { toResource, type Resource } from '../model/resource.js';

/** A file of the run. */
export interface RunFile {
  path: string;
  real: string;
  context: TextContext;
  hash: string;
  mayBePatch: boolean;
  definedGroups: string[];
  kinds: string[];
}

/** What the kustomize source is told of the run. */
export interface Run {
  files: readonly RunFile[];
  settings: Settings;
  /** With the samples that the tree has for the CRDs in this file. */
  settingsFor(file: RunFile): Settings;
  isExcluded(path: string): boolean;
  /** Whether to follow kustomizations that are above the run, and that writing in place could break. */
  looksAbove: boolean;
}

export type MigratedFile = ReturnType<typeof migrateFile> & { file: RunFile };

/**
 * The files that kustomizations lead to, in the run or outside it. A file with CRDs is migrated when it is first read,
 * and once more if it turns out that patches complete it.
 */
export class Workspace {
  readonly configs = new Map<string, { source: TextFile; text: ConfigText }>();
  readonly migratedFiles = new Map<string, MigratedFile>();
  /** The new content of configs, once they are printed, and of files that the migration adds. */
  readonly newTexts = new Map<string, string>();
  private readonly inRun: Map<string, RunFile>;
  private readonly resources = new Map<string, Resource[] | undefined>();
  private readonly migratedBases = new Map<JsonObject, JsonObject>();
  private readonly expectations = new Map<Json | undefined, TransformResult>();

  /** The project before the migration. Its configs are the ones to edit. */
  readonly before: ProjectFiles = {
    openConfig: (path) => this.openConfig(path),
    resourcesIn: (path) => this.resourcesIn(path),
  };

  constructor(readonly run: Run) {
    this.inRun = new Map(run.files.map((file) => [file.real, file]));
  }

  fileAt(real: string): RunFile | undefined {
    return this.inRun.get(real);
  }

  nameOf(real: string): string {
    return this.fileAt(real)?.path ?? relative('', real);
  }

  /** Whether this run turns the resource from v1beta1 into v1, or repairs it. */
  isMigrated({ original }: Resource): boolean {
    return this.migratedBases.has(original);
  }

  /** What the CRD has to be at this point of the new build: the migration of what it is at this point of the old one. */
  expected(resource: Resource): TransformResult {
    if (!this.isMigrated(resource)) return { crd: resource.value, steps: [] };
    const { value } = resource;
    // A user's transform may make the metadata depend on the schema.
    const known = this.run.settings.transforms.length === 0 ? this.expectations.get(value.spec) : undefined;
    const result = known ? this.withMetadataOf(value, known, resource) : transformCrd(value, this.settingsOf(resource));
    if (!known) this.expectations.set(value.spec, result);
    return result;
  }

  /** Most steps change labels alone, and a large schema is too costly to migrate again for each. */
  private withMetadataOf(crd: JsonObject, known: TransformResult, resource: Resource): TransformResult {
    const { group, names, scope } = objectAt(crd, 'spec');
    const versions = listAt(known.crd, 'spec', 'versions').map((version) => ({ name: stringAt(version, 'name') }));
    const withoutSchemas = { ...crd, apiVersion: V1BETA1, spec: { group, names, scope, versions } };
    const { metadata } = transformCrd(withoutSchemas, { ...this.settingsOf(resource), samples: [] }).crd;
    return { crd: { ...known.crd, metadata }, steps: known.steps };
  }

  /** Only known once all is printed. */
  isEdited(real: string): boolean {
    return this.newTexts.has(real) && this.newTexts.get(real) !== this.configs.get(real)?.text.text;
  }

  settingsOf({ file }: Resource): Settings {
    return { ...this.run.settings, samples: this.migratedFiles.get(file)?.migration?.samples ?? [] };
  }

  /** Prints all edits, and gives the project as it would be written. It is read back from those texts. */
  printAll(): ProjectFiles {
    for (const [path, { text }] of this.configs) this.newTexts.set(path, text.print());
    const readBack = new Map([...this.newTexts].map(([path, text]) => [path, new ConfigText(path, text)]));
    return {
      openConfig: (path) => readBack.get(path),
      resourcesIn: (path) =>
        this.resourcesIn(path)?.map((resource) => ({
          ...resource,
          value: this.migratedBases.get(resource.original) ?? resource.value,
        })),
    };
  }

  migrate(file: RunFile, completedByPatches?: ReadonlySet<string>): MigratedFile {
    const context = { ...file.context, dialect: 'kustomize', completedByPatches } as const;
    const migrated = { file, ...migrateFile(file, context, this.run.settingsFor(file)) };
    this.migratedFiles.set(file.real, migrated);
    return migrated;
  }

  private openConfig(path: string): ConfigText | undefined {
    const source = this.configs.has(path) || !isFile(path) ? undefined : readText({ path });
    if (source && 'text' in source) this.configs.set(path, { source, text: new ConfigText(path, source.text) });
    return this.configs.get(path)?.text;
  }

  private resourcesIn(path: string): Resource[] | undefined {
    if (!this.resources.has(path)) this.resources.set(path, this.readResources(path));
    return this.resources.get(path);
  }

  private readResources(path: string): Resource[] | undefined {
    const file = this.fileAt(path);
    if (!file?.context.mayHoldCrd) {
      const source = readText({ path });
      const text = 'text' in source && !file?.context.language ? new ConfigText(path, source.text) : undefined;
      return text && !text.fault
        ? objectsOf(text.documents.map(({ value }) => value)).map((object) => toResource(object, path))
        : undefined;
    }

    const { migration } = this.migrate(file);
    if (!migration) return undefined;
    const crds = migration.crds.filter(({ isEmbedded }) => !isEmbedded);
    for (const { before, after } of crds) if (before !== after) this.migratedBases.set(before, after);
    const others = objectsOf(migration.documents).filter(({ kind }) => kind !== CRD_KIND);
    return [...crds.map(({ before }) => before), ...others].map((object) => toResource(object, path));
  }
}

function objectsOf(documents: readonly Json[]): JsonObject[] {
  return documents.flatMap((document) => readList(document, [], false).items.map(({ object }) => object));
}
