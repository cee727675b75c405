import { basename, join } from 'node:path';
import { isFile } from '../../../files/paths.js';
import { listAt, objectAt, valueAt, type Json } from '../../../json.js';
import { readList } from '../../../kubernetes/lists.js';
import type { ConfigDocument, Place } from './config-text.js';

const NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];

export interface Kustomization {
  /** A real path. */
  directory: string;
  document: ConfigDocument;
}

export function isKustomizationFile(path: string): boolean {
  return NAMES.includes(basename(path));
}

export function kustomizationIn(directory: string): string | undefined {
  return NAMES.map((name) => join(directory, name)).find(isFile);
}

export function isComponent({ document }: Kustomization): boolean {
  return settingOf(document.value, 'kind') === 'Component';
}

/** kustomize takes its keys in any letter case, and people do write `nameprefix`. */
export function keyAsWritten(map: Json | undefined, key: string): string {
  return Object.keys(objectAt(map)).findLast((written) => written.toLowerCase() === key.toLowerCase()) ?? key;
}

export function settingOf(map: Json | undefined, key: string): Json | undefined {
  return valueAt(map, [keyAsWritten(map, key)]);
}

/** The items of the list that a map has under `key`. */
export function itemsOf({ document, at }: Place, key: string): Place[] {
  const list = [...at, keyAsWritten(valueAt(document.value, at), key)];
  return listAt(document.value, ...list).map((_, index) => ({ document, at: [...list, index] }));
}

export function valueOf({ document, at }: Place): Json | undefined {
  return valueAt(document.value, at);
}

export function wholeOf(document: ConfigDocument): Place {
  return { document, at: [] };
}

/** Where a list takes a file's name, it also takes the file's content. */
export function isInlineText(entry: string): boolean {
  return /\n|^\s*[{[]|: /.test(entry);
}

/** Whether kustomize would fetch this, even if a local file has that name. */
export function isRemote(reference: string): boolean {
  return /:\/\/|^git::|^[\w.-]+@[\w.-]+[:/]|^(www\.)?github\.com[:/]|\?(ref|version)=/i.test(reference);
}

/** The objects of a document, with its lists opened. */
export function objectsOf(document: ConfigDocument): Place[] {
  return readList(document.value, [], false).items.map(({ at }) => ({ document, at }));
}
