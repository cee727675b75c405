import { existsSync } from 'node:fs';
import range from 'lodash/range.js';
import without from 'lodash/without.js';
import { UsageError } from '../../errors.js';
import { CURRENT_SERVER } from '../../kubernetes/server.js';
import { withBuilds, type Builds } from '../../load/builds/builds.js';
import { loadSinceRevision } from '../../load/changes/since-revision.js';
import { loadTwoPaths } from '../../load/changes/two-paths.js';
import type { LoadedCrd } from '../../load/input.js';
import { load } from '../../load/load.js';
import { withRevision } from '../../load/trees/revision-tree.js';
import { releasesNamed } from '../../load/trees/tags.js';
import { workingTree } from '../../load/trees/tree.js';
import type { Settings } from '../../migrate/settings.js';
import { Collector } from '../../report/collector.js';
import { hasErrors } from '../../report/finding.js';
import { withUnusedExceptions, type PathsResult } from '../../report/results.js';
import { countChecked, releasesToJudgeBy, sortsServedBy } from '../../verify/index.js';
import { describeJudged, noteOnRelease } from '../kube-version.js';
import { checkPaths, toVerifyPathsSettings, type VerifyPathsOptions } from '../options.js';
import { asksForSamples, describeUnchecked, withNamedSamples } from '../samples.js';
import { compareSides, type Compared } from './compare-sides.js';
import { presenterFor, withDenials } from './present.js';
import { reportUnreleasedKeeping, unlessReleased } from './released.js';

/** Compares two files or directories, or with `against` the given paths with a git revision. */
export async function verifyPaths(paths: readonly string[], options: VerifyPathsOptions = {}): Promise<PathsResult> {
  return withUnusedExceptions(await runVerification(paths, options), options.allow);
}

interface Run {
  settings: Settings;
  exclude: readonly string[];
  builds: Builds;
  minors: readonly number[];
  collector: Collector;
}

/** `stdin` is what the path `-` stands for. */
export async function runVerification(
  paths: readonly string[],
  options: VerifyPathsOptions,
  stdin?: AsyncIterable<Uint8Array>,
): Promise<PathsResult> {
  checkPaths(paths);
  const given = toVerifyPathsSettings(options);
  const { against, exclude = [] } = options;
  const [before = '', after = ''] = paths;
  if (against === undefined && paths.length !== 2)
    throw new UsageError('verify takes two paths, BEFORE and AFTER, or --against REV');
  if (before === '-' && after === '-') throw new UsageError('standard input can be only one of the two sides');
  if (options.released !== undefined && !given.breaking) throw new UsageError('released goes with breaking');
  const current = against === undefined ? [after] : paths.length > 0 ? paths : ['.'];
  const releases = options.released === undefined ? [] : releasesNamed(options.released, current[0] ?? '.');

  return withBuilds(options, async (builds) => {
    const collector = new Collector();
    const settings = await withNamedSamples(given, options, { builds, collector });
    const { oldest, newest } = releasesToJudgeBy(settings);
    const minors = without(range(oldest.minor, newest.minor + 1), CURRENT_SERVER.minor);
    const run = { settings, exclude, builds, minors, collector };
    const compared =
      against === undefined
        ? compareSides(await loadTwoPaths(before, after, { ...run, stdin }), settings, collector)
        : await compareSince(against, current, run);

    const isEmpty =
      against === undefined
        ? !compared.hasCrds[0]
        : !compared.hasCrds.includes(true) &&
          !compared.hasUnchangedCrd() &&
          (await crdsUnder(current, run)).length === 0;
    if (isEmpty && !hasErrors(collector.all))
      throw new UsageError(
        against === undefined
          ? `there is no CRD in ${before}`
          : `no CRD was found in ${current.join(', ')}, now or in ${against}`,
      );
    const samples = asksForSamples(options) ? countChecked(settings.samples, compared.sorts) : undefined;
    if (samples === 0) {
      // A sample whose CRD did not change has nothing to fear.
      const unchanged = against === undefined ? [] : await crdsUnder(current, run);
      collector.add(
        options.samplePaths?.[0] ?? '',
        describeUnchecked(
          settings.samples,
          unchanged.flatMap(({ json }) => sortsServedBy(json)),
        ),
      );
    }
    collector.add('', noteOnRelease(options.kubeVersion));

    const sinceRelease = new Collector();
    // Without an error, it does not matter what the release had. It is still opened, so that a wrong name always fails.
    const mayMatter = hasErrors(withDenials(collector.all, settings)) || compared.kept.size > 0;
    for (const release of releases) {
      if (mayMatter) await compareSince(release, current, { ...run, collector: sinceRelease });
      else await withRevision(release, current, () => Promise.resolve());
    }
    const released = releases.join(' or ');
    reportUnreleasedKeeping(released, compared.kept, sinceRelease, collector);
    const judge = releases.length > 0 ? unlessReleased(released, withDenials(sinceRelease.all, settings)) : undefined;
    const report = collector.toReport(presenterFor(settings, judge));
    return {
      ...report,
      kubeVersion: describeJudged(releasesToJudgeBy(settings)),
      compared: compared.names.size,
      ...(samples !== undefined && { samples }),
    };
  });
}

function compareSince(name: string, paths: readonly string[], run: Run): Promise<Compared> {
  return withRevision(name, paths, async (revision) =>
    compareSides(await loadSinceRevision(revision, paths, run), run.settings, run.collector),
  );
}

async function crdsUnder(paths: readonly string[], { exclude, builds }: Run): Promise<LoadedCrd[]> {
  const options = { builds, collector: new Collector(), wantsOnlyCrds: true };
  return (await load(workingTree({ exclude }), paths.filter(existsSync), options)).crds();
}
