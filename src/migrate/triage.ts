import { oldFieldsIn } from '../../transforms/plain/field-map.js';
import { objectAt, stringAt, toField, type JsonObject } from '../json.js';
import { admit } from '../kubernetes/crd/admit.js';
import { decodeCrd, type Decoded } from '../kubernetes/crd/decode-crd.js';
import { readOriginal, type Original } from '../kubernetes/crd/original.js';
import { awaitsValue, validateAsWritten } from '../kubernetes/crd/placeholders.js';
import { APPROVAL } from '../kubernetes/crd/validate-crd.js';
import { isPatch, nameOf, V1, V1BETA1 } from '../kubernetes/definition.js';
import { stopsLenientServer, type Problem } from '../kubernetes/schema/problems.js';
import { observe, type Observation } from '../report/finding.js';
import { describeDroppedKey, describeProblem, REFUSED, shortened } from '../verify/index.js';
import { checkJunctors } from './junctor-limit.js';
import type { Settings } from './settings.js';

/** How the transforms are to understand a CRD. The verifier is never told. */
export interface Reading {
  keptUnknownFields: boolean;
  wasReadAsV1: boolean;
  isValidV1?: boolean;
}

export interface Triage {
  /** Set where the CRD is to be transformed. */
  reading?: Reading;
  /** The verifier's own reading of a v1beta1 CRD, so that it is decoded once. */
  original?: Original;
  observations: Observation[];
}

/** What v1 newly asks for outside the schema, and the transforms supply. */
const SUPPLIED = ['scope', APPROVAL, 'conversionReviewVersions'];

/**
 * Decides whether a CRD is to be transformed, and what there is to say of it either way. `mustInstall` makes it an
 * error, not a warning, if a v1 CRD is rejected for a reason that no transform fixes.
 */
export function triage(crd: JsonObject, mustInstall: boolean, settings: Settings): Triage {
  if (crd.apiVersion !== V1 && crd.apiVersion !== V1BETA1) {
    if (awaitsValue(crd, ['apiVersion'])) return { observations: [] };
    const message = `apiVersion must be ${V1BETA1} or ${V1}, not ${JSON.stringify(crd.apiVersion ?? null)}`;
    return { observations: [observe('invalid-crd', ['apiVersion'], message)] };
  }
  if (isPatch(crd)) {
    if (crd.apiVersion === V1) return { observations: [] };
    const message = `this is a patch for ${nameOf(crd)}, not a whole CRD; run on a directory that holds the patch, its kustomization and the CRD`;
    return { observations: [observe('patch-blocked', ['apiVersion'], message)] };
  }
  if (crd.apiVersion === V1) return triageV1(crd, mustInstall, settings);
  const original = readOriginal(crd);
  return ifDecoded(crd, original, { reading: readingOf(crd), original, observations: warnOfGenerator(crd) });
}

function triageV1(crd: JsonObject, mustInstall: boolean, settings: Settings): Triage {
  const { refusals, droppedKeys } = admit(crd, undefined);
  const problems = [...refusals, ...droppedKeys];
  const main = problems.find(({ kind }) => kind !== 'unknown-key') ?? problems[0];
  if (!main) return triageValidV1(crd, settings);

  const hasOldBody = oldFieldsIn(crd).length > 0 || problems.some(({ kind }) => kind === 'structure');
  const lacksOnlySupplied = problems.every(({ at }) => SUPPLIED.includes(String(at.at(-1))));
  if (!hasOldBody && !lacksOnlySupplied) {
    const describe = (problem: Problem): Observation =>
      describeProblem(problem, REFUSED, mustInstall && stopsLenientServer(problem) ? 'error' : 'warning');
    return { observations: [...refusals.map(describe), ...droppedKeys.map(describeDroppedKey)] };
  }
  const message = `repairing a CRD that says v1, but that a current API server refuses: ${shortened(main.at)} ${main.message}`;
  const reading = readingOf(crd, problems);
  const decoded = decodeCrd(crd, reading.wasReadAsV1 ? 'v1' : 'mixed');
  return ifDecoded(crd, decoded, { reading, observations: [observe('half-migrated', ['apiVersion'], message)] });
}

function triageValidV1(
  crd: JsonObject,
  { includeV1, mode, infer, quantities, pinPruning, transforms }: Settings,
): Triage {
  const asksForChange = mode === 'prune' || infer || pinPruning || quantities.length > 0 || transforms.length > 0;
  if (!asksForChange) return { observations: [] };
  if (includeV1) return ifDecoded(crd, decodeCrd(crd, 'v1'), { reading: readingOf(crd, []), observations: [] });
  const message =
    'CRDs that are v1 already, such as this one, were left alone; --include-v1 applies your options to them too';
  return { observations: [observe('v1-left-alone', ['apiVersion'], message)] };
}

export function readingOf(crd: JsonObject, knownProblems?: readonly Problem[]): Reading {
  const keptByDefault = objectAt(crd, 'spec').preserveUnknownFields !== false;
  if (crd.apiVersion !== V1) return { keptUnknownFields: keptByDefault, wasReadAsV1: false };

  const problems = knownProblems ?? validateAsWritten(crd).problems;
  // Without strict validation the API server drops stray keys and takes the rest, so clusters may be running it as it is.
  if (!problems.some(stopsLenientServer))
    return { keptUnknownFields: false, wasReadAsV1: true, isValidV1: problems.length === 0 };
  const cameFromV1beta1 = oldFieldsIn(crd).length > 0 || problems.some(({ kind }) => kind === 'structure');
  return { keptUnknownFields: cameFromV1beta1 && keptByDefault, wasReadAsV1: false };
}

/** The transforms take each field to have its type. Throws an InputError past the limits. */
function ifDecoded(crd: JsonObject, decoded: Decoded, toTransform: Triage): Triage {
  if (!decoded.crd) {
    const faults = decoded.problems.filter(({ kind }) => kind === 'shape');
    return { observations: faults.map((fault) => describeUndecodable(crd, fault)) };
  }
  checkJunctors(decoded.crd);
  return toTransform;
}

function describeUndecodable(crd: JsonObject, problem: Problem): Observation {
  if (!awaitsValue(crd, problem.at)) return describeProblem(problem, 'no API server accepts this CRD');
  const message = `a template fills in ${toField(problem.at).slice(1)}, which the migration has to read`;
  return observe('template-blocked', problem.at, message);
}

function warnOfGenerator(crd: JsonObject): Observation[] {
  const at = ['metadata', 'annotations', 'controller-gen.kubebuilder.io/version'];
  const version = stringAt(crd, ...at);
  const message = `controller-gen ${version} wrote this CRD, and its next run writes v1beta1 again; give it crd:crdVersions=v1, or use v0.4 or later`;
  return version ? [observe('generator-setting', at, message)] : [];
}

export function warnOfInstallHook(crd: JsonObject): Observation[] {
  const at = ['metadata', 'annotations', 'helm.sh/hook'];
  const message =
    'Helm 3 never installs a template with the crd-install hook; remove the hook, or move the CRD to crds/';
  return stringAt(crd, ...at).includes('crd-install') ? [observe('helm-crd-install-hook', at, message)] : [];
}
