import { causeOf, decodeLoosely } from '../files/encoding.js';
import type { Settings } from '../migrate/settings.js';
import { finding, forReport, type Finding } from '../report/finding.js';
import { FileContexts } from './file-context.js';
import { DEEPEST_ARCHIVE, isPackagedChart, unpack } from './helm/chart/archive.js';
import { migrateText } from './migrate-text.js';

/** An archive is never edited, but Helm installs it with its parent, so it must need no migration. */
export function checkPackagedChart(archive: Uint8Array, settings: Settings): Finding[] {
  try {
    const findings = filesToMigrate(archive, settings, 0).map((name) =>
      finding(
        'packaged-crd',
        `${name} in this packaged subchart gives a current cluster no valid CRD; update the dependency, or unpack it here and run again`,
      ),
    );
    return forReport(findings, settings.allow);
  } catch (error) {
    return [finding('unreadable', `cannot unpack this subchart: ${causeOf(error)}`)];
  }
}

function filesToMigrate(archive: Uint8Array, settings: Settings, depth: number): string[] {
  if (depth > DEEPEST_ARCHIVE) throw new Error('its archives are nested too deep');
  const tree = unpack(archive);
  const contexts = new FileContexts(tree);
  return tree.filesUnder('/').flatMap((path) => {
    const name = path.slice(1);
    const data = tree.read(path) ?? new Uint8Array();
    if (isPackagedChart(path, tree))
      return filesToMigrate(data, settings, depth + 1).map((inner) => `${name}: ${inner}`);
    const text = decodeLoosely(data);
    const context = contexts.of(path, text, false);
    if (!context.isInChart) return [];
    const migration = migrateText(text, context, settings);
    const isDone = migration.text === text && migration.findings.every(({ severity }) => severity !== 'error');
    return isDone ? [] : [name];
  });
}
