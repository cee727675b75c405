import { allowsType, type Schema } from '../kubernetes/schema.js';

/** A schema's verdict on an object that is partly built: true, false, or a term that names what is still open. */
type Residual = boolean | string;

/**
 * Two unfinished objects with the same residual get the same verdict however they are finished, so one of them is
 * enough. `own` gives the verdict of a schema's own rules, or undefined while fields to come can change it.
 */
export function residual(schema: Schema, own: (schema: Schema) => boolean | undefined): Residual {
  const verdict = allowsType(schema, 'object') && own(schema);
  if (verdict === false) return false;
  const inner = (branches: Schema[] | undefined): Residual[] => (branches ?? []).map((branch) => residual(branch, own));
  const negated = schema.not && residual(schema.not, own);
  const terms = [
    verdict ?? '?',
    ...inner(schema.allOf),
    schema.anyOf ? some(inner(schema.anyOf)) : true,
    schema.oneOf ? exactlyOne(inner(schema.oneOf)) : true,
    typeof negated === 'string' ? `!${negated}` : !negated,
  ];
  return terms.includes(false) ? false : terms.every((term) => term === true) || open(terms);
}

function some(terms: Residual[]): Residual {
  return terms.includes(true) || (terms.some(Boolean) && open(terms));
}

function exactlyOne(terms: Residual[]): Residual {
  const passed = terms.filter((term) => term === true).length;
  const undecided = terms.map((term) => (typeof term === 'string' ? term : ''));
  return passed > 1 ? false : undecided.some(Boolean) ? passed + open(undecided) : passed === 1;
}

function open(terms: Residual[]): string {
  return `(${terms.map((term) => (typeof term === 'string' ? term : '')).join()})`;
}
