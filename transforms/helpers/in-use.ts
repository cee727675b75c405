import { report, type Report, type TransformContext } from '../core/contract.js';
import { isNamedBy } from '../plain/field-names.js';
import { child, listAt, objectAt, stringAt, type Json, type JsonObject } from '../plain/json.js';
import { branchesOf, sampledValues, type SchemaNode } from './schemas.js';

// Where undeclared fields stay although the user asked for pruning.

const EMBEDDED = 'x-kubernetes-embedded-resource';
const ALWAYS_KEPT = ['apiVersion', 'kind', 'metadata'];

/** Whether the schema declares none of the object's content. */
export function isFreeForm({ schema, parent }: SchemaNode): boolean {
  const notContent = !parent || schema[EMBEDDED] ? [...ALWAYS_KEPT, 'status'] : [];
  return Object.keys(objectAt(schema, 'properties')).every((name) => notContent.includes(name));
}

/** Whether it is a field that the user named with `--keep`, or lies below one. */
export function isKept({ field, parent }: SchemaNode, keep: readonly string[] = []): boolean {
  return isNamedBy(keep, field) || (parent !== undefined && isKept(parent, keep));
}

/** Something that uses fields, as an object that holds them. */
interface User {
  name: string;
  object: JsonObject;
}

/** Returns a function that reports the first undeclared field of an object that is in use, if there is one. */
export function useFinder(
  crd: JsonObject,
  { samples, describeSample }: TransformContext,
): (node: SchemaNode) => Report | undefined {
  const users: User[] = [
    ...samples.map((object) => ({ object, name: describeSample?.(object) ?? 'a sample' })),
    ...pathsAsObjects(crd),
  ];
  const objects = users.map(({ object }) => object);

  return (node) => {
    const lostFrom = (values: readonly Json[]): string | undefined =>
      values.flatMap((value) => Object.keys(objectAt(value))).find((name) => wouldBeLost(name, node));
    const heldBack = (user: string, name: string): Report => {
      const message = `${node.field || 'the root'} is not pruned, since ${user} uses ${node.field}.${name}, which is not declared`;
      return report(node.path, 'note', 'pruning-held-back', message);
    };

    const required = requiredNames(node).find((name) => wouldBeLost(name, node));
    if (required !== undefined) return heldBack('its "required"', required);
    const inDefault = lostFrom([node.schema.default ?? null]);
    if (inDefault !== undefined) return heldBack('its default', inDefault);
    const used = lostFrom(sampledValues(node, objects));
    if (used === undefined) return undefined;
    const user = users.find(({ object }) => lostFrom(sampledValues(node, [object])) === used);
    return heldBack(user?.name ?? 'a sample', used);
  };
}

function wouldBeLost(name: string, { schema, parent }: SchemaNode): boolean {
  if (Object.hasOwn(objectAt(schema, 'properties'), name)) return false;
  if ((!parent || schema[EMBEDDED]) && ALWAYS_KEPT.includes(name)) return false;
  // The root's status gets a declaration of its own.
  return parent !== undefined || name !== 'status';
}

function requiredNames(node: SchemaNode): string[] {
  return [...listAt(node.schema, 'required').map((name) => stringAt(name)), ...branchesOf(node).flatMap(requiredNames)];
}

/** For each scale path and column, an object that holds just the fields it reads. */
function pathsAsObjects(crd: JsonObject): User[] {
  return listAt(crd, 'spec', 'versions').flatMap((version) => {
    const reading = (name: string, path: Json | undefined): User => ({
      name,
      object: { ...objectAt(valueWith(stringAt(path))), apiVersion: `/${stringAt(version, 'name')}` },
    });
    const scalePaths = Object.values(objectAt(version, 'subresources', 'scale'));
    return [
      ...scalePaths.map((path) => reading('the scale subresource', path)),
      ...listAt(version, 'additionalPrinterColumns').map((column) =>
        reading(`the column ${stringAt(column, 'name')}`, child(column, 'jsonPath')),
      ),
    ];
  });
}

/** The first step of a JSONPath, which is `.name`, `['name']` or `[index]`, and the rest. */
const FIRST_STEP = /^(?:\.(?<name>(?:\\.|[^.[])+)|\['(?<quoted>[^']*)'\]|\[(?<index>[^\]]*)\])(?<rest>.*)$/;

/** The smallest value in which a JSONPath leads somewhere. */
function valueWith(jsonPath: string): Json {
  const step = FIRST_STEP.exec(jsonPath)?.groups;
  if (!step) return null;
  const { name, quoted, index, rest = '' } = step;
  if (index !== undefined) {
    // A filter such as [?(@.type=="Ready")] reads a field of the items too.
    const filtered = /@(\.[\w.]+)/.exec(index)?.[1] ?? '';
    return [valueWith(rest), valueWith(filtered)];
  }
  const key = name?.replaceAll('\\', '') ?? quoted ?? '';
  return { [key]: valueWith(rest) };
}
