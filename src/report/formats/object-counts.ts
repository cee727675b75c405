import sum from 'lodash/sum.js';
import type { Fate, Report } from '../results.js';
import { counted } from '../counted.js';

/** For one object, and for several. */
const FATES: Record<Fate, [one: string, several?: string]> = {
  unaffected: ['unaffected'],
  getsDefaults: ['gets defaults', 'get defaults'],
  invalidAlready: ['invalid already'],
  undecided: ['undecided'],
  losesData: ['loses data', 'lose data'],
  notServed: ['no longer served'],
  cannotBeEdited: ['cannot be edited'],
  cannotBeCreated: ['cannot be created again'],
};

/** "20 objects: 9 unaffected, 3 lose data, 8 cannot be created again" */
export function impactHeadline({ files, objects, context }: Report): string {
  const errors = files
    .flatMap(({ findings }) => findings)
    .filter(({ severity, object }) => severity === 'error' && !object);
  const parts = Object.entries(FATES).flatMap(([fate, [one, several = one]]) => {
    const count = objects?.[fate as Fate] ?? 0;
    return count > 0 ? [`${count} ${count === 1 ? one : several}`] : [];
  });
  const total = counted(sum(Object.values(objects ?? {})), 'custom resource');
  const isRefused = errors.some(({ code }) => code === 'invalid-crd' || code === 'update-refused');
  return [
    context === undefined ? '' : `Read from ${context ? `the context ${context}` : "kubectl's default cluster"}. `,
    isRefused
      ? 'The apply is rejected. '
      : errors.length > 0
        ? `${counted(errors.length, 'error')} apart from the custom resources. `
        : '',
    parts.length > 0 ? `${total}: ${parts.join(', ')}` : total,
  ].join('');
}

/** "1 CRD and 6 objects checked, 2 skipped; 3 errors" */
export function validationHeadline({ files, validated }: Report): string {
  const { crds = 0, objects = 0, skipped = 0 } = validated ?? {};
  const findings = files.flatMap((file) => file.findings);
  const countOf = (severity: string): number => findings.filter((each) => each.severity === severity).length;
  return [
    // The CRDs of `--crds` are not checked, only judged by.
    crds > 0 || objects === 0 ? `${counted(crds, 'CRD')} and ` : '',
    `${counted(objects, 'custom resource')} checked`,
    skipped > 0 ? `, ${skipped} of other kinds skipped` : '',
    `; ${counted(countOf('error'), 'error')}`,
    countOf('warning') > 0 ? `, ${counted(countOf('warning'), 'warning')}` : '',
  ].join('');
}
