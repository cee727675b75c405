import { UsageError } from '../errors.js';
import { stringAt } from '../json.js';
import { isCustomResource, mentionsCustomResource } from '../kubernetes/api-groups.js';
import { load, type LoadOptions } from '../load/load.js';
import { workingTree } from '../load/trees/tree.js';
import type { Settings } from '../migrate/settings.js';
import { finding, type Finding } from '../report/finding.js';
import type { Item } from '../sources/manifest/objects.js';
import { samplesIn } from '../sources/manifest/samples.js';
import { countChecked, type Sample } from '../verify/index.js';
import type { VerifyPathsOptions } from './options.js';

type SampleOptions = Pick<VerifyPathsOptions, 'samples' | 'samplePaths' | 'exclude'>;

export function asksForSamples({ samples = [], samplePaths = [] }: SampleOptions): boolean {
  return samples.length + samplePaths.length > 0;
}

/** Adds the objects that the user named. Leaving one out would make a run look safer than it is, so any fault is fatal. */
export async function withNamedSamples(
  settings: Settings,
  { samplePaths = [], exclude }: SampleOptions,
  options: LoadOptions,
): Promise<Settings> {
  if (samplePaths.length === 0) return settings;
  const loaded = await load(workingTree({ exclude, everyFileCounts: true }), samplePaths, options);
  const samples = [...settings.samples];
  for (const item of loaded.objects(mentionsCustomResource)) samples.push(...samplesOfItem(item, item.input.path));
  for (const { path, findings } of options.collector.toReport((found) => found).files) {
    const fault = findings.find(({ severity }) => severity === 'error');
    if (fault)
      throw new UsageError(`cannot use the samples in ${path}${fault.line ? `:${fault.line}` : ''}: ${fault.message}`);
  }
  return { ...settings, samples };
}

export function samplesOfItem({ object, positionOf }: Item, path: string): Sample[] {
  const { file = path, line } = positionOf([]) ?? {};
  return samplesIn(object, `${file}:${line}`);
}

/** `sorts` are those of the CRDs of the run. */
export function describeUnchecked(samples: readonly Sample[], sorts: Iterable<string>): Finding[] {
  if (countChecked(samples, sorts) > 0) return [];
  const { object } = samples.find((sample) => isCustomResource(sample.object)) ?? samples[0] ?? {};
  const cause = object
    ? `no CRD of the run serves the samples, such as ${stringAt(object, 'kind')} of ${stringAt(object, 'apiVersion')}`
    : 'the samples hold none';
  return [finding('no-object-checked', `no custom resource was checked: ${cause}`)];
}
