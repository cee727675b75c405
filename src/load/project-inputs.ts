import { join } from 'node:path';
import once from 'lodash/once.js';
import { isFile, realPath } from '../files/paths.js';
import { stringAt, type JsonObject } from '../json.js';
import { isCustomResource } from '../kubernetes/api-groups.js';
import { nameOf } from '../kubernetes/definition.js';
import { objectsInText, objectsInValue, type Item, type PositionOf } from '../sources/manifest/objects.js';
import { readCrds } from '../sources/read-crds.js';
import type { Built } from './builds/builds.js';
import { KustomizeModel, type ModelledBuild } from './builds/kustomize-model.js';
import { locateInChart, locateInKustomization, type Locate } from './builds/locate.js';
import type { Project } from './builds/project.js';
import type { Input } from './input.js';
import { describeUnbuilt } from './unbuilt.js';

/** How a run sees the files of its projects. */
export interface View {
  /** As the user would name it. */
  shown(real: string): string;
  /** Whether the user has left it out. */
  isLeftOut(real: string, project: Project): boolean;
}

/** Makes inputs of what projects build. */
export class ProjectInputs {
  /** ConfigMaps and Templates may hold custom resources. */
  private readonly model = new KustomizeModel((object) => isCustomResource(object) || holdsOthers(object));

  constructor(private readonly view: View) {}

  modelOf(project: Project): ModelledBuild {
    return this.model.build(project.directory, project.inputs);
  }

  /** What the project's own program has built. */
  built(project: Project, { crds, documents }: Built & { failure?: undefined }): Input {
    const model = once(() => this.modelOf(project));
    const placed = this.placerFor(project, (object, source) =>
      project.kind === 'chart' ? locateInChart(project, source, object) : locateInKustomization(project, model, object),
    );
    const withoutCrds = documents.filter(
      (document) =>
        !crds.some((crd) => crd.document === document && !crd.isEmbedded) ||
        /^(items|objects):|"(items|objects)": *\[/m.test(document.text),
    );
    return {
      ...this.identityOf(project),
      crds: () =>
        crds.flatMap(({ json, document, isEmbedded }) =>
          placed(json, document.source).map((positionOf) => ({ json, positionOf, isEmbedded })),
        ),
      *objects() {
        for (const { text, source } of withoutCrds) {
          for (const item of objectsInText(text)) {
            if (!('code' in item)) yield* placed(item.object, source).map((positionOf) => ({ ...item, positionOf }));
            else if (item.severity === 'error')
              yield describeUnbuilt(project, `its output cannot be read: ${item.message}`);
          }
        }
      },
    };
  }

  /** What our own model makes of a kustomization, for a machine without kustomize. Undefined where it cannot be sure of the CRDs. */
  modelled(project: Project): Input | undefined {
    const modelled = this.modelOf(project);
    if (modelled.unknowns.length > 0 || modelled.hasUnseenSource || !areIdentified(modelled)) return undefined;
    const placed = this.placerFor(project, (object) => locateInKustomization(project, () => modelled, object));
    const inHolders = modelled.objects
      .filter(({ json }) => holdsOthers(json))
      .flatMap(({ json }) => readCrds(JSON.stringify(json), { kind: 'manifest', mayHoldCrd: true }).crds);
    const crds = [
      ...modelled.crds,
      ...inHolders.flatMap(({ variants, isEmbedded }) => variants.map(({ json }) => ({ json, isEmbedded }))),
    ];
    return {
      ...this.identityOf(project),
      crds: () =>
        crds.flatMap((crd) =>
          placed(crd.json, '').map((positionOf) => ({
            json: crd.json,
            positionOf,
            isEmbedded: 'isEmbedded' in crd && crd.isEmbedded,
          })),
        ),
      *objects(isRelevant) {
        const items = modelled.objects
          .flatMap(({ json }) => [...objectsInValue(json)])
          .filter((item): item is Item => !('code' in item));
        const isUnsure = ({ object }: Item): boolean =>
          !modelled.knowsCustomResources && isRelevant(JSON.stringify({ apiVersion: object.apiVersion }));
        if (items.some(isUnsure)) yield describeUnbuilt(project, project.missingProgram ?? '');
        for (const item of items.filter((each) => !isUnsure(each)))
          yield* placed(item.object, '').map((positionOf) => ({ ...item, positionOf }));
      },
    };
  }

  private identityOf(project: Project): Pick<Input, 'path' | 'real' | 'isNamed' | 'project'> {
    return { path: this.view.shown(project.file), real: project.file, isNamed: false, project };
  }

  /** Gives an object its way back to the user's lines, or none if it comes from a file that is left out and no other patches it. */
  private placerFor(
    project: Project,
    locate: (object: JsonObject, source: string) => Locate,
  ): (object: JsonObject, source: string) => PositionOf[] {
    const { view } = this;
    const leftOut = new Set(project.inputs.filter((file) => view.isLeftOut(file, project)));
    return (object, source) => {
      const located = locate(object, source);
      // No patch changes an apiVersion, so that leads to the file that the object comes from.
      const origin = (): string => realPath(source ? join(project.directory, source) : located(['apiVersion']).file);
      const isPatched = (): boolean => project.kind === 'kustomization' && !leftOut.has(located(['spec']).file);
      if (leftOut.size > 0 && leftOut.has(origin()) && !isPatched()) return [];
      return [(path) => ({ ...located(path), file: view.shown(located(path).file) })];
    };
  }
}

/** kustomize fails on an object without a kind or a name, and on one that it gets twice. */
function areIdentified({ objects }: ModelledBuild): boolean {
  // A generator may merge into an object of the same name.
  const ids = objects
    .filter(({ file }) => isFile(file))
    .map(({ json }) =>
      JSON.stringify([json.apiVersion, json.kind, stringAt(json, 'metadata', 'namespace'), nameOf(json)]),
    );
  return objects.every(({ json }) => json.kind && nameOf(json)) && new Set(ids).size === ids.length;
}

function holdsOthers({ kind }: JsonObject): boolean {
  return kind === 'ConfigMap' || kind === 'Template';
}
