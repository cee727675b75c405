import { REASONS } from '../account.js';
import type { Report } from '../results.js';
import { counted } from '../counted.js';
import { linePath, oneLine } from './escape.js';

const MOST_KINDS = 8;

/** ". Judged by Kubernetes 1.34" */
export function judgedBy({ kubeVersion, foundNoCrd }: Report): string {
  return kubeVersion === undefined || foundNoCrd ? '' : `. Judged by Kubernetes ${kubeVersion.replace('..', ' to ')}`;
}

/** What a run did not check: files, kinds and values. Each line is safe for a terminal. */
export function uncheckedLines({ inputs, skippedKinds, unknownValues = 0 }: Report, verbose: boolean): string[] {
  const ignored = inputs?.ignored ?? [];
  const kinds = (lead: string, counts: Record<string, number> = {}): string[] => {
    const all = Object.entries(counts).toSorted(([, a], [, b]) => b - a);
    const shown = (verbose ? all : all.slice(0, MOST_KINDS)).map(([kind, count]) => `${kind} (${count})`);
    const more = all.length > shown.length ? ` and ${all.length - shown.length} more kinds` : '';
    return all.length > 0 ? [oneLine(`${lead}: ${shown.join(', ')}${more}.`)] : [];
  };
  const files = [
    `Files: ${inputs?.read} read`,
    ...(inputs?.unread ? [`${inputs.unread} not read`] : []),
    ...ignored.map(({ reason, count }) => `${count} ${REASONS[reason]}`),
  ];
  return [
    ...(verbose ? ignored : []).flatMap(({ reason, paths }) =>
      reason === 'unchanged' ? [] : paths.map((path) => `${linePath(path)}: ${REASONS[reason]}`),
    ),
    ...kinds('Custom resources that were skipped, since their CRD is not known', skippedKinds?.customResources),
    ...kinds('Built-in kinds, which are not checked', skippedKinds?.builtIn),
    ...(unknownValues > 0
      ? [
          `${counted(unknownValues, 'unknown value')}, such as \${NAME} or ciphertext: the checks that read ${unknownValues === 1 ? 'it' : 'them'} were skipped.`,
        ]
      : []),
    ...(inputs && (ignored.length > 0 || verbose) ? [`${files.join(', ')}.`] : []),
  ];
}
