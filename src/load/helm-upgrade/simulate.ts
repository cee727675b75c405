import once from 'lodash/once.js';
import uniqBy from 'lodash/uniqBy.js';
import { DISK } from '../../files/tree.js';
import { stringAt } from '../../json.js';
import { apiVersionsOf } from '../../kubernetes/api-groups.js';
import { textsOf } from '../../sources/helm/chart/texts.js';
import { ClusterGuards } from '../../sources/helm/read/cluster-guards.js';
import type { Builds } from '../builds/builds.js';
import type { BuildFailure, BuildRequest, Project, Scenario } from '../builds/project.js';
import { hazardsOf, type Hazard, type Upgrade } from './hazards.js';
import { isFromTemplate, isInstalled, toRelease, type Release } from './release.js';

/** `helm template` finds nothing for a lookup, and is always at revision 1. */
const UNANSWERED_BY_HELM = /\blookup\b|\.Release\.Revision/;
/** Our own model does not render an upgrade either. */
const UNANSWERED_BY_MODEL =
  /\blookup\b|\.Release\.(Revision|IsInstall|IsUpgrade)|\.APIVersions(?!\.Has\s+"apiextensions)/;
/** Without one of these, a chart renders the same for an install and an upgrade. */
const ASKS_FOR_STATE = /IsInstall|IsUpgrade|APIVersions|\.Release\b(?!\.\w)/;

/** What an upgrade from one chart to another does. */
export interface Simulation {
  installed: Release;
  upgraded: Release;
  fresh: Release;
  /** `isOld` where an upgrade of the first chart to itself has the same hazard. */
  hazards: (Hazard & { isOld: boolean })[];
  /** Those that only a later upgrade meets, of a cluster on which the second chart was installed. */
  laterHazards: Hazard[];
  /** The CRDs that only the annotation on the installed one saves. */
  kept: string[];
}

export type Simulated = Simulation | { failure: BuildFailure | undefined; side: 0 | 1; isOnlyOfUpgrade?: boolean };

class RenderFailure extends Error {
  constructor(readonly result: Exclude<Simulated, Simulation>) {
    super();
  }
}

/** One chart, and what it renders. */
interface Chart {
  install(): Promise<Release>;
  upgradeFrom(installed: Release): Promise<Release>;
  guards: () => ClusterGuards;
}

/** Has Helm render an install of the first chart, and then the upgrade to the second. A failure is undefined where Helm was not run. */
export async function simulateUpgrade(
  builds: Builds,
  projects: readonly [Project, Project],
  given: Scenario = {},
): Promise<Simulated> {
  const chartOf = (side: 0 | 1): Chart => {
    const project = projects[side];
    const files = project.reads.flatMap((file) => textsOf(file, DISK));
    const asksForState = files.some(({ text = '' }) => ASKS_FOR_STATE.test(text));
    const render = async (request: Partial<BuildRequest>): Promise<Release> => {
      const built = await builds.build(project, { ...given, ...request });
      if (built?.crds) return toRelease(built);
      throw new RenderFailure({ failure: built?.failure, side, isOnlyOfUpgrade: request.isUpgrade });
    };
    const install = once(async () => {
      const first = await render({});
      // An install creates what is under crds/ before it renders the templates.
      const apiVersions = first.crds.filter((crd) => !isFromTemplate(crd)).flatMap(({ json }) => apiVersionsOf(json));
      return asksForState && apiVersions.length > 0 ? render({ apiVersions }) : first;
    });
    return {
      install,
      upgradeFrom: ({ crds }) =>
        asksForState
          ? render({
              isUpgrade: true,
              apiVersions: crds.filter(isInstalled).flatMap(({ json }) => apiVersionsOf(json)),
            })
          : install(),
      guards: once(() => new ClusterGuards(files, UNANSWERED_BY_HELM)),
    };
  };
  try {
    return await simulate(chartOf(0), chartOf(1));
  } catch (error) {
    if (error instanceof RenderFailure) return error.result;
    throw error;
  }
}

/** The same by our own model, for which each CRD that depends on the state of the cluster is undecided. */
export function modelUpgrade(
  projects: readonly [Project, Project],
  releases: readonly [Release, Release],
): Promise<Simulation> {
  const chartOf = (side: 0 | 1): Chart => ({
    install: () => Promise.resolve(releases[side]),
    upgradeFrom: () => Promise.resolve(releases[side]),
    guards: once(
      () =>
        new ClusterGuards(
          projects[side].reads.flatMap((file) => textsOf(file, DISK)),
          UNANSWERED_BY_MODEL,
        ),
    ),
  });
  return simulate(chartOf(0), chartOf(1));
}

async function simulate(before: Chart, after: Chart): Promise<Simulation> {
  const upgrade = async (
    from: Chart,
    to: Chart,
  ): Promise<Omit<Simulation, 'hazards' | 'laterHazards'> & { hazards: Hazard[] }> => {
    const [installed, fresh] = [await from.install(), await to.install()];
    const releases = { installed, fresh, upgraded: await to.upgradeFrom(installed) };
    const facts: Upgrade = {
      ...releases,
      guardOf: ({ json, source }) => to.guards().guardOf(source, stringAt(json, 'spec', 'names', 'plural')),
    };
    const hazards = uniqBy(hazardsOf(facts), keyOf);
    const unkept = hazardsOf(facts, () => false).map(({ crd }) => crd);
    return { ...releases, hazards, kept: unkept.filter((name) => !hazards.some(({ crd }) => crd === name)) };
  };
  // A chart that cannot be upgraded to itself has nothing to show of its hazards.
  const toItself = (chart: Chart): Promise<Hazard[]> =>
    upgrade(chart, chart).then(
      ({ hazards }) => hazards,
      (error: unknown) => (error instanceof RenderFailure ? [] : Promise.reject(error as Error)),
    );

  const result = await upgrade(before, after);
  const later = await toItself(after);
  const old = new Set(result.hazards.length + later.length > 0 ? (await toItself(before)).map(keyOf) : []);
  const affected = new Set(result.hazards.map(({ crd }) => crd));
  return {
    ...result,
    hazards: result.hazards.map((hazard) => ({ ...hazard, isOld: old.has(keyOf(hazard)) })),
    laterHazards: later.filter((hazard) => !affected.has(hazard.crd) && !old.has(keyOf(hazard))),
  };
}

function keyOf({ kind, crd }: Hazard): string {
  return `${kind} ${crd}`;
}
