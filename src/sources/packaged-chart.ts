import { basename, dirname, join } from 'node:path';
import { gunzipSync } from 'node:zlib';
import { parseTar } from 'nanotar';
import { causeOf, decodeLoosely } from '../files/encoding.js';
import { listedTree, type FileTree } from '../files/tree.js';
import { finding, forReport, type Finding } from '../findings/finding.js';
import { LIMITS } from '../limits.js';
import type { Settings } from '../migrate/settings.js';
import { FileContexts } from './file-context.js';
import { migrateText } from './migrate-text.js';

/** Real subcharts are nested two or three deep. */
const DEEPEST_ARCHIVE = 8;

export function isPackagedChart(path: string, tree: FileTree): boolean {
  const charts = dirname(path);
  return (
    /\.(tgz|tar\.gz)$/.test(path) && basename(charts) === 'charts' && tree.has(join(dirname(charts), 'Chart.yaml'))
  );
}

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
  const members = parseTar(gunzipSync(archive, { maxOutputLength: 4 * LIMITS.fileBytes }));
  const files = members.flatMap(({ name, data }) => (data ? [{ name, path: join('/', name), data }] : []));
  const tree = listedTree(new Map(files.map(({ path, data }) => [path, () => data])));
  const contexts = new FileContexts(tree);
  return files.flatMap(({ name, path, data }) => {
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
