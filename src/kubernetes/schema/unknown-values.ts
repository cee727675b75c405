import { entriesOf, type Json } from '../../json.js';

// A value that is filled in after we see it: by a template, by Flux or envsubst, or by SOPS. A check that reads one is skipped.

/** It starts with a noncharacter, which Unicode keeps for a program's own use. */
const MARK = '\uFDD0unknown ';

/** `${NAME}`, with any operator of the shell after the name, or OpenShift's `${{NAME}}`. `$${` is an escape. */
export const VARIABLE = /(?<!\$)\$\{(?:\{\w+\}|#?[A-Za-z_]\w*(?:[-:=/#%^,][^}]*)?)\}/;
/** What stands for an action while a template is read. */
export const MASKED_ACTION = /tpl[\da-f]{12}x/;

/** Text that a template engine, kustomize or a shell replaces before the API server sees it. */
export function isPlaceholder(text: string): boolean {
  return MASKED_ACTION.test(text) || /\{\{|\$[({]\w/.test(text);
}

/** Stands for a value of any type. Two are the same value if they were written alike. */
export function unknownValue(written: string): string {
  return MARK + written;
}

export function isUnknownValue(value: Json | undefined): boolean {
  return typeof value === 'string' && value.startsWith(MARK);
}

export function holdsUnknownValue(value: Json): boolean {
  return isUnknownValue(value) || entriesOf(value).some(([, inner]) => holdsUnknownValue(inner));
}
