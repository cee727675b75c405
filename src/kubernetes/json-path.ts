// Mirrors client-go: util/jsonpath/parser.go, as far as it can fail on the path of a printer column.

const BRACKETS = /\\.|\[\?\((?:"(?:\\.|[^"\\])*"|'(?:\\.|[^'\\])*'|[^)"'])*\)\]|\[([^\]]*)(\]?)/g;
const SUBSCRIPT = /^(\*|'[^']*'|(-?\d+)?(:(-?\d+)?){0,2})$/;

/** The first pair of brackets that holds no index, slice, quoted key or filter. */
export function unparsedPart(jsonPath: string): string | undefined {
  const isValid = (inside: string): boolean => inside.split(',').every((part) => SUBSCRIPT.test(part.trim()));
  return [...jsonPath.matchAll(BRACKETS)].find(
    ([, inside, end]) => inside !== undefined && !(end && isValid(inside)),
  )?.[0];
}
