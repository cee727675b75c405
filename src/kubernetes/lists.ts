// Mirrors apimachinery: UnstructuredJSONScheme in pkg/apis/meta/v1/unstructured/helpers.go.
import { isObject, stringAt, type Json, type JsonObject, type Path } from '../json.js';

/** An object in a document, which is the document itself where that is no list. */
export interface ListItem {
  /** With the apiVersion and the kind that its list gives it. Empty where the item is no object. */
  object: JsonObject;
  at: Path;
  /** Set where its apiVersion is written on its list. */
  apiVersionAt?: Path;
}

export interface ListContent {
  items: ListItem[];
  /** The lists that hold them, empty ones too. */
  lists: ListItem[];
}

/**
 * The objects of a document, however its lists are nested: a JSON array, a `List`, a typed list such as `WidgetList`, or
 * an OpenShift Template. kustomize does not look into a Template, and passes false for `opensTemplates`.
 */
export function readList(document: Json | undefined, start: Path = [], opensTemplates = true): ListContent {
  const content: ListContent = { items: [], lists: [] };
  // A caller's list may hold itself.
  const open = new Set<Json>();
  const visit = (value: Json | undefined, at: Path, list?: ListItem): void => {
    if (Array.isArray(value)) {
      if (open.has(value)) return;
      open.add(value);
      value.forEach((item, index) => visit(item, [...at, index], list));
      return void open.delete(value);
    }
    const item = withTypeOf(list, isObject(value) ? value : {}, at);
    const { kind, items, objects } = item.object;
    if (kind === 'Template' && Array.isArray(objects) && opensTemplates) return visit(objects, [...at, 'objects']);
    if (!stringAt(kind).endsWith('List') || !(Array.isArray(items) || items === null))
      return void content.items.push(item);
    content.lists.push(item);
    visit(items ?? [], [...at, 'items'], item);
  };
  visit(document, start);
  return content;
}

/** The API server's own lists give the apiVersion and the kind once, for all items. */
function withTypeOf(list: ListItem | undefined, object: JsonObject, at: Path): ListItem {
  const kind = stringAt(list?.object, 'kind').replace(/List$/, '');
  if (!list || kind === '' || (object.apiVersion && object.kind)) return { object, at };
  const apiVersionAt = object.apiVersion ? undefined : [...list.at, 'apiVersion'];
  return { object: { apiVersion: list.object.apiVersion, kind, ...object }, at, apiVersionAt };
}

/** The token with which the API server gives the next page of a list. It is empty on the last page. */
export function continueTokenOf(list: JsonObject): string {
  return stringAt(list, 'metadata', 'continue');
}
