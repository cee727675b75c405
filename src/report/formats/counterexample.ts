import mapValues from 'lodash/mapValues.js';
import { isObject, isSameJson, type Json, type JsonObject } from '../../json.js';
import type { Finding } from '../finding.js';
import { withoutPlaceholders } from './summary.js';

const LONGEST_STRING = 60;
const LONGEST_LIST = 6;
const LONGEST_OBJECT = 500;
const USUAL_METADATA = { name: 'witness' };

export interface CounterexampleLine {
  label: string;
  content: string;
}

/** What was sent, and what each CRD did. With `isBrief`, what the report says elsewhere is left out. */
export function counterexampleLines({ witness, requests, outcome }: Finding, isBrief = false): CounterexampleLine[] {
  if (!witness || !outcome) return [];
  const shown = (object: JsonObject): string => {
    const text = withoutPlaceholders(JSON.stringify(shortened(isBrief ? withoutIdentity(object) : object)));
    return text.length > LONGEST_OBJECT ? `${text.slice(0, LONGEST_OBJECT)}… (all of it: --format json)` : text;
  };
  const isRefusal = isBrief && outcome.after.startsWith('rejected');
  const sent = requests?.map(({ verb, version, body, beforeUpgrade }, index) => ({
    label: `${beforeUpgrade ? 'before the upgrade, ' : ''}${verb} ${version}${isRefusal && index === requests.length - 1 ? ', rejected' : ''}`,
    content: body ? shown(body) : 'the custom resource',
  })) ?? [{ label: isRefusal ? 'rejected' : 'counterexample', content: shown(witness) }];
  if (isRefusal) return sent;
  if (isBrief)
    return [
      ...sent,
      { label: 'result', content: withoutPlaceholders(`now ${outcome.after}; before, ${outcome.before}`) },
    ];
  return [
    ...sent,
    ...Object.entries(outcome).map(([label, content]) => ({ label, content: withoutPlaceholders(content) })),
  ];
}

function withoutIdentity({ apiVersion: _apiVersion, kind: _kind, metadata, ...rest }: JsonObject): JsonObject {
  return isSameJson(metadata, USUAL_METADATA) ? rest : { metadata, ...rest };
}

/** A long string or list is shown by its length. */
function shortened(value: Json | undefined): Json | undefined {
  if (typeof value === 'string')
    return value.length > LONGEST_STRING ? `<${Array.from(value).length} characters>` : value;
  if (Array.isArray(value))
    return value.length > LONGEST_LIST ? `<${value.length} items>` : (value.map(shortened) as Json[]);
  if (!isObject(value)) return value;
  const { length } = Object.keys(value);
  return length > 4 * LONGEST_LIST ? `<${length} fields>` : mapValues(value, shortened);
}
