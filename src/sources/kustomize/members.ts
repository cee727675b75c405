import { dirname, join, relative } from 'node:path';
import { finding, forReport, hasErrors, type Finding } from '../../report/finding.js';
import { findLeftovers } from '../leftovers/leftovers.js';
import { outcomeOf, type Member, type Unit } from '../migrate-file.js';
import type { ConfigText } from './model/config-text.js';
import { kustomizationIn } from './model/kustomization.js';
import type { Units } from './rewrite/units.js';
import type { RunFile, Workspace } from './rewrite/workspace.js';

/** The files of the run that the kustomize source answers for, in their units. */
export function collectUnits(workspace: Workspace, units: Units): Unit[] {
  const members: Member[] = [];
  for (const { file, outcome } of workspace.migratedFiles.values()) {
    if (!workspace.configs.has(file.real)) members.push({ file, outcome: { ...outcome } });
  }
  const outsiders: string[] = [];
  for (const [real, text] of workspace.newTexts) {
    const config = workspace.configs.get(real);
    const file = config ? workspace.fileAt(real) : newFile(real, workspace);
    if (!file) {
      if (workspace.isEdited(real) || hasErrors(config?.text.findings ?? [])) outsiders.push(real);
    } else if (!config) {
      members.push({ file, outcome: { findings: [], holdsCrd: false, text } });
    } else if (!config.text.fault) {
      // The old version in a patch that is blocked has been reported as that.
      const isBlocked = hasErrors(config.text.findings);
      const leftovers = leftoversIn(config.text, text).filter(({ code }) => code !== 'old-api-call' || !isBlocked);
      const findings = [...config.text.findings, ...leftovers];
      members.push({
        file,
        outcome: outcomeOf(config.source, text, forReport(findings, workspace.run.settings.allow)),
      });
    }
  }
  return units
    .group(members, ({ file }) => file.real)
    .map((unit) => blockIfIncomplete(unit, outsiders, workspace, units));
}

/** It is named the way the user named the kustomization beside it. Undefined where that is outside the run. */
function newFile(real: string, workspace: Workspace): Pick<RunFile, 'path' | 'real'> | undefined {
  const kustomization = workspace.fileAt(kustomizationIn(dirname(real)) ?? '');
  return kustomization && { real, path: join(dirname(kustomization.path), relative(dirname(real), real)) };
}

/** What a person still has to do in a config: whatever was not read as a patch, and is still there after the edits. */
function leftoversIn(config: ConfigText, result: string): Finding[] {
  const claimedLines = config.documents.flatMap((document) => document.claimedLines());
  const before = findLeftovers(config.text, { kind: 'manifest' }, { claimedLines });
  if (before.length === 0 || result === config.text) return before;
  const lineOf = (text: string, { line = 0 }: Finding): string => text.split('\n')[line - 1]?.trim() ?? '';
  const after = findLeftovers(result, { kind: 'manifest' }, { claimedLines: [] });
  const remaining = new Set(after.map((leftover) => lineOf(result, leftover)));
  return before.filter((leftover) => remaining.has(lineOf(config.text, leftover)));
}

/** A unit cannot be written if a file that belongs to it is outside the run. */
function blockIfIncomplete(unit: Unit, outsiders: readonly string[], workspace: Workspace, units: Units): Unit {
  const outsider = outsiders.find((real) => units.unitOf(real) === units.unitOf(unit[0]?.file.real ?? ''));
  const first = unit.find(({ outcome }) => outcome.text !== undefined);
  if (!outsider || !first) return unit;
  const message = `${workspace.nameOf(outsider)} has to change with this file, and is outside this run, excluded or ignored by git; name it too, or a directory that holds both`;
  const blocked = {
    ...first,
    outcome: { ...first.outcome, findings: [...first.outcome.findings, finding('patch-blocked', message)] },
  };
  return unit.map((member) => (member === first ? blocked : member));
}
