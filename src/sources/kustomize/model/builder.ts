// Mirrors kustomize: accumulateTarget in api/internal/target/kusttarget.go.
import { join, resolve } from 'node:path';
import { isDirectory, realPath } from '../../../files/paths.js';
import { DISK } from '../../../files/tree.js';
import { listAt, objectAt, stringAt } from '../../../json.js';
import { applyStep, type Effect } from './apply-step.js';
import {
  isRemote,
  itemsOf,
  kustomizationIn,
  settingOf,
  valueOf,
  wholeOf,
  type Kustomization,
} from './kustomization.js';
import { NotModelled, toResource, type Gathered, type Resource } from './resource.js';
import { StepReader, type BuildStep, type OpenConfig } from './steps.js';

/** The files of a project, as they were or as they will be. */
export interface ProjectFiles {
  openConfig: OpenConfig;
  /** Undefined where the file is missing or cannot be read. */
  resourcesIn(path: string): Resource[] | undefined;
}

/** One step, as one build took it. A component's steps are taken once for each kustomization that includes it. */
export interface Visit {
  step: BuildStep;
  kustomization: Kustomization;
  /** A token that all steps share which one run through one kustomization takes. */
  pass: object;
  gathered: Gathered;
  effects: Effect[];
  /** Why the effects are not known. They then list all that the step may reach. */
  whyNotModelled: string | undefined;
}

export const NOTHING_GATHERED: Gathered = { resources: [], configurations: [], vars: [], unseenSource: undefined };

/** A model of `kustomize build`, which records what each step does. It knows nothing of the migration. */
export class Builder {
  readonly visits: Visit[] = [];
  /** In the order in which they were finished, so each base comes before its overlays. */
  readonly results = new Map<string, Gathered>();
  readonly includedComponents = new Set<string>();
  private readonly underway = new Set<string>();

  constructor(private readonly files: ProjectFiles) {}

  open(directory: string): Kustomization | undefined {
    const file = kustomizationIn(directory);
    const document = file && this.files.openConfig(realPath(file))?.documents[0];
    return document ? { directory, document } : undefined;
  }

  /** `start` is for a component that nothing includes. */
  build(directory: string, start = NOTHING_GATHERED): Gathered {
    const result = this.results.get(directory) ?? this.run(directory, start);
    this.results.set(directory, result);
    return result;
  }

  private run(directory: string, start: Gathered): Gathered {
    const kustomization = this.open(directory);
    // A cycle, which kustomize rejects, ends here.
    if (!kustomization || this.underway.has(directory))
      return { ...start, unseenSource: start.unseenSource ?? directory };
    this.underway.add(directory);
    const top = wholeOf(kustomization.document);
    const references = (...keys: string[]): string[] =>
      keys.flatMap((key) => itemsOf(top, key)).map((item) => stringAt(valueOf(item)));

    let gathered = start;
    for (const reference of references('resources', 'bases'))
      gathered = combine(gathered, this.resource(directory, reference));
    const configurations = references('configurations').flatMap(
      (reference) => this.files.openConfig(realPath(resolve(directory, reference)))?.documents ?? [],
    );
    gathered = combine(gathered, {
      ...this.generated(kustomization),
      configurations: configurations.map(wholeOf),
      vars: itemsOf(top, 'vars'),
    });
    for (const reference of references('components')) gathered = this.component(directory, reference, gathered);

    const pass = {};
    for (const step of new StepReader(kustomization, this.files.openConfig).read())
      gathered = this.take(step, gathered, kustomization, pass);
    this.underway.delete(directory);
    return gathered;
  }

  private resource(directory: string, reference: string): Gathered {
    if (isRemote(reference)) return { ...NOTHING_GATHERED, unseenSource: reference };
    const path = realPath(resolve(directory, reference));
    if (isDirectory(path))
      return this.underway.has(path) ? { ...NOTHING_GATHERED, unseenSource: reference } : this.build(path);
    const resources = this.files.resourcesIn(path);
    return { ...NOTHING_GATHERED, resources: resources ?? [], unseenSource: resources ? undefined : reference };
  }

  /** A component works on all that has been gathered so far. One that cannot be read may do anything to it. */
  private component(directory: string, reference: string, gathered: Gathered): Gathered {
    const path = realPath(resolve(directory, reference));
    const parent = this.open(directory);
    if (parent && (isRemote(reference) || !this.open(path))) {
      const entry =
        itemsOf(wholeOf(parent.document), 'components').find((item) => valueOf(item) === reference) ??
        wholeOf(parent.document);
      const step = {
        kind: 'unknown',
        entry,
        target: undefined,
        cause: 'one of its components cannot be read here',
      } as const;
      return { ...this.take(step, gathered, parent, {}), unseenSource: reference };
    }
    this.includedComponents.add(path);
    return this.run(path, gathered);
  }

  private generated({ directory, document }: Kustomization): Pick<Gathered, 'resources' | 'unseenSource'> {
    const setting = (key: string): ReturnType<typeof settingOf> => settingOf(document.value, key);
    const resources = Object.entries({ configMapGenerator: 'ConfigMap', secretGenerator: 'Secret' }).flatMap(
      ([key, kind]) =>
        listAt(setting(key)).map((generator) => {
          const { name, namespace, options } = objectAt(generator);
          const both = (map: string): object => ({
            ...objectAt(setting('generatorOptions'), map),
            ...objectAt(options, map),
          });
          const metadata = { name, namespace, labels: { ...both('labels') }, annotations: { ...both('annotations') } };
          return toResource({ apiVersion: 'v1', kind, metadata }, directory);
        }),
    );

    const charts = [...listAt(setting('helmCharts')), ...listAt(setting('helmChartInflationGenerator'))];
    const home = resolve(directory, stringAt(setting('helmGlobals'), 'chartHome') || 'charts');
    for (const chart of charts) {
      const name = stringAt(chart, 'name');
      const directories = [join(home, name), join(home, `${name}-${stringAt(chart, 'version')}`, name)];
      const parts = objectAt(chart).includeCRDs ? ['crds', 'templates'] : ['templates'];
      const files = directories.flatMap((chartDirectory) =>
        parts.flatMap((part) => DISK.filesUnder(join(chartDirectory, part))),
      );
      resources.push(...files.flatMap((file) => this.files.resourcesIn(realPath(file)) ?? []));
    }
    if (charts.length > 0) return { resources, unseenSource: 'a Helm chart' };
    return { resources, unseenSource: listAt(setting('generators')).length > 0 ? 'a generator' : undefined };
  }

  private take(step: BuildStep, gathered: Gathered, kustomization: Kustomization, pass: object): Gathered {
    let effects: Effect[];
    let whyNotModelled = step.kind === 'unknown' ? step.cause : undefined;
    try {
      effects = applyStep(step, gathered);
    } catch (error) {
      if (!(error instanceof NotModelled)) throw error;
      whyNotModelled = error.message;
      effects = gathered.resources.map((before) => ({ before, after: before }));
    }
    this.visits.push({ step, kustomization, pass, gathered, effects, whyNotModelled });
    const changed = new Map(effects.map(({ before, after }) => [before, after]));
    return {
      ...gathered,
      resources: gathered.resources.flatMap((resource) =>
        changed.has(resource) ? (changed.get(resource) ?? []) : resource,
      ),
    };
  }
}

function combine(first: Gathered, second: Gathered): Gathered {
  return {
    resources: [...first.resources, ...second.resources],
    configurations: [...first.configurations, ...second.configurations],
    vars: [...first.vars, ...second.vars],
    unseenSource: first.unseenSource ?? second.unseenSource,
  };
}
