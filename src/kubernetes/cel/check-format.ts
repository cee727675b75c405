// Mirrors cel-go: the validator in ext/formatting.go.
import { operandsOf, type Expression } from './expression.js';
import { CLAUSE, TYPES_OF_VERB } from './functions/string-format.js';
import { CompileError } from './values/errors.js';
import { describeType } from './values/types.js';

/** The API server checks the clauses when it compiles the rule, if both the text and the list are literals. */
export function checkFormatCall([text, list]: readonly Expression[]): void {
  if (text?.kind !== 'literal' || list?.kind !== 'list') return;
  const clauses = [...String(text.value).matchAll(CLAUSE)].filter(([clause]) => clause !== '%%');
  if (clauses.length !== list.items.length)
    throw new CompileError(`format() has ${clauses.length} clauses and ${list.items.length} arguments`);
  for (const [position, item] of list.items.entries()) {
    const [clause, , verb = ''] = clauses[position] ?? [];
    const types = TYPES_OF_VERB.get(verb);
    if (!types) throw new CompileError(`format() has no clause ${clause}`);
    const wrong = withItems(item).find(({ type }) => type.name !== 'dyn' && !types.includes(type.name));
    if (wrong) throw new CompileError(`the clause ${clause} of format() cannot take ${describeType(wrong.type)}`);
  }
}

function withItems(value: Expression): Expression[] {
  return [value, ...(value.kind === 'list' || value.kind === 'map' ? operandsOf(value).flatMap(withItems) : [])];
}
