// Mirrors apiextensions-apiserver: pkg/controller/status/naming_controller.go.
import { listAt, objectAt, stringAt, type JsonObject, type Path } from '../json.js';
import { nameOf } from '../kubernetes/definition.js';
import type { Variant } from '../migrate/source.js';
import { finding, type Finding } from '../report/finding.js';

/** A name that no two CRDs of a group may share. Kinds are apart from the names of resources. */
interface Claim {
  identity: string;
  name: string;
  at: Path;
}

function claimsOf(crd: JsonObject): Claim[] {
  const group = stringAt(crd, 'spec', 'group');
  const names = objectAt(crd, 'spec', 'names');
  const kind = stringAt(names, 'kind');
  const claim = (space: string, name: string, ...at: Path): Claim => ({
    identity: `${group} ${space} ${name}`,
    name,
    at: ['spec', 'names', ...at],
  });
  const claims = [
    claim('resource', stringAt(names, 'plural'), 'plural'),
    claim('resource', stringAt(names, 'singular') || kind.toLowerCase(), 'singular'),
    ...listAt(names, 'shortNames').map((name, index) => claim('resource', stringAt(name), 'shortNames', index)),
    claim('kind', kind, 'kind'),
    claim('kind', stringAt(names, 'listKind') || `${kind}List`, 'listKind'),
  ];
  return kind === '' ? [] : claims;
}

/** The names that a CRD has, and its earlier self had not. */
export function newClaims(after: JsonObject, before: JsonObject | undefined): Claim[] {
  const held = new Set((before ? claimsOf(before) : []).map(({ identity }) => identity));
  return claimsOf(after).filter(({ identity }) => !held.has(identity));
}

/** Who has each name. */
export class NameHolders {
  private readonly holders = new Map<string, Set<string>>();

  add(crd: JsonObject): void {
    for (const { identity } of claimsOf(crd))
      this.holders.set(identity, (this.holders.get(identity) ?? new Set<string>()).add(nameOf(crd)));
  }

  clashesOf(variant: Pick<Variant, 'json' | 'positionOf'>, claims: readonly Claim[]): Finding[] {
    const crd = nameOf(variant.json);
    return claims
      .flatMap(({ identity, name, at }) => {
        const other = [...(this.holders.get(identity) ?? [])].find((each) => each !== crd);
        const message = `${crd} cannot have the name ${name}, since ${other} has it; the API server never establishes a new CRD with such a name`;
        return other
          ? [finding('name-clash', message, { crd, change: `name: ${name}`, ...variant.positionOf(at) })]
          : [];
      })
      .slice(0, 1);
  }
}
