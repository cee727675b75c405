import { stringAt, type Path } from '../../json.js';
import { partsOf, type Expression } from '../cel/expression.js';
import { expressionsOf, hasRules, rulesOf, type Rule } from '../cel/rules.js';
import { mostElementsIgnoringEnums } from '../cel/sizes.js';
import { UnmodelledFunction } from '../cel/values/errors.js';
import { hasFields, isReservedWord } from '../cel/values/types.js';
import type { Crd } from '../definition.js';
import { isNameFormat } from '../schema/later-formats.js';
import { anywhereIn, subschemas, type Schema } from '../schema/schema.js';
import { CURRENT_SERVER, FIRST_RELEASE, supports, type Feature, type Server } from '../server.js';
import { checkCosts } from './check-costs.js';

/** A place where a CRD uses what not every release has. */
export interface FeatureUse {
  feature: Feature;
  /** What is used, for a message. */
  name: string;
  at: Path;
  /** Set where it is in the text of a rule. */
  rule?: string;
}

const KEYS_OF_A_RULE = ['messageExpression', 'reason', 'fieldPath', 'optionalOldSelf'] as const;

/** By the name of the function. A method of a newer type needs no row, since a function has to make its value first. */
const FUNCTIONS: [Feature, RegExp][] = [
  ['optionalLists', /^(\.first|\.last|\.unwrapOpt|optional\.unwrap)$/],
  ['optionals', /^optional\./],
  ['quantities', /^(isQuantity|quantity)$/],
  ['stringFormatting', /^(\.format|strings\.quote)$/],
  ['sets', /^sets\./],
  ['addresses', /^(isIP|ip|ip\.isCanonical|isCIDR|cidr)$/],
  ['formatLibrary', /^format\./],
  ['semver', /^(isSemver|semver)$/],
  ['listFunctions', /^\.(slice|flatten|distinct|reverse|sort|sortBy|range)$/],
];

const hasNameFormats = anywhereIn(({ format }) => isNameFormat(format));

/** What a CRD uses that this server lacks. */
export function featuresLacking(server: Server, crd: Crd): FeatureUse[] {
  const uses = crd.versions.flatMap(({ at, schema, selectableFields }): FeatureUse[] => [
    ...(selectableFields.length > 0 ? [useOfKey('selectableFields', at)] : []),
    ...(schema ? usesBelow(schema) : []),
    ...(schema && !supports(server, 'enumCost') ? usesOfEnumCost(schema) : []),
  ]);
  return uses.filter(({ feature }) => !supports(server, feature));
}

/** Whether the API server that lacks a feature takes the CRD all the same. Otherwise it rejects it, under strict validation. */
export function dropsInSilence(server: Server, feature: Feature): boolean {
  if (!supports(server, 'rules') || feature === 'nameFormats') return true;
  // One release knows the key, and has the feature off.
  return feature === 'selectableFields' && server.minor === FIRST_RELEASE.selectableFields - 1;
}

function useOfKey(feature: Feature, holder: Path): FeatureUse {
  return { feature, name: feature, at: [...holder, feature] };
}

function usesBelow(schema: Schema): FeatureUse[] {
  if (!hasRules(schema) && !hasNameFormats(schema)) return [];
  const ofFormat: FeatureUse[] = isNameFormat(schema.format)
    ? [{ feature: 'nameFormats', name: `the format ${schema.format}`, at: [...schema.at, 'format'] }]
    : [];
  return [...ofFormat, ...rulesOf(schema).flatMap(usesInRule), ...subschemas(schema).flatMap(usesBelow)];
}

function usesInRule(rule: Rule): FeatureUse[] {
  const { at, written } = rule;
  const keys = KEYS_OF_A_RULE.filter((key) => written[key] !== undefined && written[key] !== null);
  const inText = expressionsOf(rule).flatMap(([key, { expression, fault }]) => {
    const source = stringAt(written, key);
    const uses = expression ? partsOf(expression).flatMap((part) => usesInPart(part, source)) : usesOfUnmodelled(fault);
    return uses.map((use) => ({ ...use, at: [...at, key], rule: source }));
  });
  return [
    { feature: 'rules', name: 'x-kubernetes-validations', at },
    ...keys.map((key) => useOfKey(key, at)),
    ...inText,
  ];
}

type Use = Pick<FeatureUse, 'feature' | 'name'>;

function usesInPart(part: Expression, source: string): Use[] {
  if (part.kind === 'loop' && part.variables.length > 1)
    return [{ feature: 'twoVariables', name: `${part.name}() with two variables` }];
  if (part.kind === 'call' && comparesTwoKindsOfNumber(part.name, part.args))
    return [{ feature: 'mixedComparisons', name: 'comparing numbers of two types' }];
  if (part.kind === 'call' && part.name === 'matches')
    return [{ feature: 'matchesFunction', name: 'matches(text, pattern) in place of text.matches(pattern)' }];
  if (part.kind === 'call') return usesOfFunction(part.name);

  const uses: Use[] = [];
  if ((part.kind === 'select' || part.kind === 'index') && part.isOptional)
    uses.push({ feature: 'optionals', name: 'an optional value' });
  const isField = (part.kind === 'select' || part.kind === 'has') && hasFields(part.of.type);
  if (isField && isReservedWord(part.field) && new RegExp(`\\.\\??\\s*${part.field}\\b`).test(source))
    uses.push({ feature: 'reservedWords', name: `.${part.field} in place of .__${part.field}__` });
  return uses;
}

function usesOfFunction(name: string): Use[] {
  const [feature] = FUNCTIONS.find(([, pattern]) => pattern.test(name)) ?? [];
  return feature ? [{ feature, name: `${name.replace(/^\./, '')}()` }] : [];
}

function usesOfUnmodelled(fault: Error): Use[] {
  return fault instanceof UnmodelledFunction ? usesOfFunction(fault.called) : [];
}

function comparesTwoKindsOfNumber(operator: string, args: readonly Expression[]): boolean {
  const types = new Set(args.map(({ type }) => type.name));
  return /^[<>]=?$/.test(operator) && types.size > 1 && !types.has('dyn');
}

function usesOfEnumCost(root: Schema): FeatureUse[] {
  const isOverBudget = (sizeOf?: (schema: Schema) => number): Path[] =>
    checkCosts(root, CURRENT_SERVER, sizeOf)
      .filter(({ kind }) => kind !== 'undecided')
      .map(({ at }) => at);
  const places = isOverBudget(mostElementsIgnoringEnums);
  if (places.length === 0 || isOverBudget().length > 0) return [];
  return places.map((at) => ({ feature: 'enumCost', name: 'an enum in place of maxLength to bound a cost', at }));
}
