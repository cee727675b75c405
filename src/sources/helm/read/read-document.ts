import groupBy from 'lodash/groupBy.js';
import { oldFieldsIn } from '../../../../transforms/plain/field-map.js';
import { InputError } from '../../../errors.js';
import { stringAt } from '../../../json.js';
import { validateAsWritten } from '../../../kubernetes/crd/placeholders.js';
import { isPatch, nameOf, V1, V1BETA1 } from '../../../kubernetes/definition.js';
import { isPlaceholder } from '../../../kubernetes/schema/unknown-values.js';
import type { SourceCrd, Variant } from '../../../migrate/source.js';
import { acrossVariants, OWN_VALUES } from '../../../migrate/variants.js';
import type { Position } from '../../../positions.js';
import { finding, locate, type Finding } from '../../../report/finding.js';
import { describeProblem } from '../../../verify/index.js';
import { CURRENT_CLUSTER } from '../../template/cluster.js';
import { keyOf } from '../../template/lines.js';
import { shown, type Action } from '../../template/template.js';
import type { Scope } from '../chart/scope.js';
import { choosesApiVersion, type TemplateDocument } from './crd-documents.js';
import { canBePrinted, guardThatLoses, isPrintedByDefault, saysV1beta1, twinsOf } from './guards.js';
import { printedAfterCrd } from './printed-after.js';
import { renderVariants, type RenderedVariant } from './variants.js';

/** What one document of a template gives to its source. */
export interface ReadDocument {
  crds: SourceCrd[];
  /** Set where it may be edited. */
  variants?: RenderedVariant[];
  findings: Finding[];
  unread: Finding[];
}

const CHOOSES = 'left alone, since the template chooses its API version';
const STILL_OLD = 'a current cluster still gets this CRD as v1beta1';
const LOST =
  'holds on old clusters only, or cannot be shown to hold on a current one, which would silently get no CRD; remove that part of the condition, and run again';

/** Decides whether a document is migrated, left to choose its own API version, or blocked. */
export class DocumentReader {
  constructor(
    private readonly scope: Scope,
    private readonly document: TemplateDocument,
    private readonly positionAt: (offset: number) => Position,
  ) {}

  read(): ReadDocument {
    const { scope, document } = this;
    const guarded = document.crds.map((crd) => ({ crd, twins: twinsOf(crd, scope) }));
    const losing = guarded.map(({ crd, twins }) => guardThatLoses(crd, twins, scope)).find(Boolean);
    if (losing) {
      const { crds, unread } = this.readBody();
      const lost = finding('template-blocked', `${shown(losing)} ${LOST}`, this.positionAt(losing.start));
      return { crds: crds.map((crd) => ({ ...crd, isLeftAlone: true })), findings: [lost], unread };
    }
    if (guarded.every(({ twins }) => twins.length > 0)) return { crds: [], findings: [this.judgeTwin()], unread: [] };
    return this.readBody();
  }

  /** A v1beta1 CRD whose v1 form is elsewhere in the chart is left alone, if a current cluster does not get it. */
  private judgeTwin(): Finding {
    const { scope, document, head } = this;
    const guards = document.crds.map(({ guard }) => guard);
    if (guards.some((guard) => isPrintedByDefault(guard, scope))) {
      const advice = 'change its condition or the values so that only old clusters get it, or remove it';
      return finding('template-blocked', `${STILL_OLD}, although it has a v1 form; ${advice}`, head);
    }
    if (scope.chart || !guards.some((guard) => canBePrinted(guard, scope)))
      return finding('template-skipped', CHOOSES, head);
    return finding('template-skipped', `${CHOOSES}; see that your values choose v1`, { ...head, severity: 'warning' });
  }

  /** Where the CRD gives its API version: the old one, if it has both. */
  private get head(): Position {
    const { text } = this.scope.template;
    const lines = this.document.crds.flatMap(({ keyLines }) => keyLines).filter((line) => keyOf(line) === 'apiVersion');
    const line = lines.find(({ start, end }) => text.slice(start, end).includes(V1BETA1)) ?? lines[0];
    return this.positionAt(line ? line.start + line.keyColumn : this.document.start);
  }

  private readBody(): ReadDocument {
    const isChoosing = choosesApiVersion(this.document);
    let variants: RenderedVariant[];
    try {
      variants = renderVariants(this.scope, this.document, isChoosing ? CURRENT_CLUSTER : undefined, this.positionAt);
    } catch (error) {
      if (!(error instanceof InputError) || error.code === 'limit-exceeded') throw error;
      return this.unreadable(
        `this is no YAML with its template actions taken out: ${error.message}`,
        error.offset,
        [],
        isChoosing,
      );
    }
    const computed =
      variants.find((variant) => variant.computed)?.computed ??
      this.includedSpec(variants) ??
      printedAfterCrd(this.document, this.scope);
    if (computed) {
      const cause = `${shown(computed)} prints a part of the CRD that cannot be known here; write that part out in its place`;
      return this.unreadable(cause, computed.start, variants, isChoosing);
    }
    if (!isChoosing) return { crds: crdsIn(variants), variants, findings: [], unread: [] };

    const crds = crdsIn(variants).map(({ variants: all }) => {
      const current = all.filter(({ json }) => json.apiVersion !== V1BETA1);
      return { variants: current.length > 0 ? current : all, isLeftAlone: true };
    });
    return { crds, findings: this.judgeChoice(variants, true), unread: [] };
  }

  /** An include after the metadata may bring the whole spec. */
  private includedSpec(variants: readonly RenderedVariant[]): Action | undefined {
    const lacksSpec = variants.some(({ document }) => document.crds.some(({ json }) => isPatch(json) || !json.spec));
    return lacksSpec
      ? this.document.actions.findLast(({ role, line }) => role === 'output' && line.kind === 'actions')
      : undefined;
  }

  /** A template that says v1 and cannot be read may well be right. It only cannot be compared. */
  private unreadable(
    cause: string,
    offset: number,
    variants: readonly RenderedVariant[],
    isChoosing: boolean,
  ): ReadDocument {
    const position = this.positionAt(offset);
    const unread = [finding('not-compared', cause, position)];
    if (isChoosing) return { crds: [], findings: this.judgeChoice(variants, false), unread };
    const { template } = this.scope;
    const hasOldFields = variants.some(({ document }) =>
      document.crds.some(({ json }) => oldFieldsIn(json).length > 0),
    );
    const isOld =
      hasOldFields ||
      this.document.crds.some(
        (crd) => saysV1beta1(crd, template) || template.text.slice(crd.start, crd.end).includes(V1BETA1),
      );
    return { crds: [], findings: isOld ? [finding('template-blocked', cause, position)] : [], unread };
  }

  /** A template that chooses its API version is not edited, but what it gives a current cluster has to install. */
  private judgeChoice(variants: readonly RenderedVariant[], isWhole: boolean): Finding[] {
    const errors = crdsIn(variants).flatMap((crd) => this.faultsOfChoice(crd.variants, isWhole));
    return errors.length > 0 ? errors : [finding('template-skipped', CHOOSES, this.head)];
  }

  private faultsOfChoice(variants: readonly Variant[], isWhole: boolean): Finding[] {
    const isOld = ({ json }: Variant): boolean => json.apiVersion === V1BETA1;
    if (variants.every(isOld) || variants.some((variant) => isOld(variant) && variant.choices?.get(OWN_VALUES))) {
      return [
        finding(
          'template-blocked',
          `${STILL_OLD}; write that apiVersion out with no condition, and run again`,
          this.head,
        ),
      ];
    }
    const hasUnknownVersion = ({ json }: Variant): boolean => isPlaceholder(stringAt(json, 'apiVersion'));
    if (variants.some(hasUnknownVersion) && variants.every(({ json }) => oldFieldsIn(json).length > 0)) {
      const message =
        'a template gives the apiVersion, but the body is that of v1beta1; write the apiVersion out and run again';
      return [finding('template-blocked', message, this.head)];
    }

    const lead =
      'the template gives a current cluster a v1 CRD that it rejects; write "apiVersion: apiextensions.k8s.io/v1beta1" with no condition and run again, or fix this';
    const current = variants.filter(({ json }) => json.apiVersion === V1);
    const results = current.map((variant) => {
      // Where a part is not known, what seems to be missing may be in that part.
      const problems = validateAsWritten(variant.json).problems.filter(({ kind }) => isWhole || kind === 'unknown-key');
      const findings = problems.map((problem) =>
        locate(describeProblem(problem, lead), variant.positionOf(problem.at), nameOf(variant.json)),
      );
      return { choices: variant.choices, findings };
    });
    return acrossVariants(results);
  }
}

/** The variants of one CRD are those that start on the same line, or are the only CRD of their document. */
function crdsIn(variants: readonly RenderedVariant[]): SourceCrd[] {
  const all = variants.flatMap(({ document, choices }) =>
    document.crds.map((crd) => ({
      place: document.crds.length > 1 || crd.json !== document.readBack ? `line ${crd.positionOf([])?.line}` : 'only',
      variant: { ...crd, choices },
    })),
  );
  return Object.values(groupBy(all, 'place')).map((group) => ({ variants: group.map(({ variant }) => variant) }));
}
