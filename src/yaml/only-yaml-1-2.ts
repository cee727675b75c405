// Mirrors go-yaml: scannerc.go, where it is stricter than YAML 1.2. kubectl, kustomize and Helm all read with it.
import { COLLECTION_STYLE, EVENT_ID, SCALAR_STYLE, type Event, type ScalarEvent } from 'js-yaml';
import { InputError } from '../errors.js';

const NEWER_ESCAPE = /(?<!\\)(?:\\\\)*(\\\/|\\u[dD][89a-fA-F])/;

/** Throws an InputError at the first thing that js-yaml has read and kubectl cannot. */
export function rejectYaml12(text: string, events: readonly Event[]): void {
  let brackets = 0;
  for (const event of events) {
    if (event.type === EVENT_ID.DOCUMENT) continue;
    if (event.type === EVENT_ID.POP) {
      brackets = Math.max(0, brackets - 1);
      continue;
    }
    if (event.anchorStart >= 0 && /[^\w-]/.test(text.slice(event.anchorStart, event.anchorEnd)))
      throw new InputError(
        'kubectl takes only letters, digits, - and _ in an anchor or an alias; put a value that starts with & or * in quotes',
        event.anchorStart,
      );
    if (event.type === EVENT_ID.SCALAR) checkScalar(text, event, brackets > 0);
    else if (event.type !== EVENT_ID.ALIAS && (brackets > 0 || event.style !== COLLECTION_STYLE.BLOCK)) brackets++;
  }
}

function checkScalar(text: string, { style, valueStart, valueEnd }: ScalarEvent, isInBrackets: boolean): void {
  if (style === SCALAR_STYLE.DOUBLE_QUOTED) {
    const escape = NEWER_ESCAPE.exec(text.slice(valueStart, valueEnd));
    const what = escape?.[1] === '\\/' ? 'the escape \\/; write /' : 'an escaped surrogate; write the character itself';
    if (escape) throw new InputError(`outside JSON, kubectl cannot read ${what}`, valueStart + escape.index);
  } else if (style === SCALAR_STYLE.PLAIN && isInBrackets && /^:|.\?/s.test(text.slice(valueStart, valueEnd))) {
    throw new InputError(
      'in brackets, kubectl cannot read a value with ? in it or : before it; put it in quotes',
      valueStart,
    );
  }
}
