import {
  COLLECTION_STYLE,
  EVENT_ID,
  getScalarValue,
  parseEvents,
  SCALAR_STYLE,
  YAMLException,
  type Event,
  type ScalarEvent,
} from 'js-yaml';
import { InputError } from '../errors.js';
import type { Json } from '../json.js';
import { LIMITS, overLimit } from '../limits.js';
import { TreeBuilder, type ScalarToken } from './builder.js';
import { hasUnusualBreaks, valueWithBreaks, withLineFeeds } from './line-breaks.js';
import { decodeScalar, maskForStrictParser, replaceEscapedApostrophes, type Masked } from './mask.js';
import { rejectYaml12 } from './only-yaml-1-2.js';
import type { Dialect } from './scalars.js';
import type { SyntaxNode } from './tree.js';

type ValueOf = (text: string, event: ScalarEvent) => string;

/** In brackets, kubectl reads `[a:, b]` as two strings, and the specification as a map and a string. */
const COLON_THAT_ENDS_AN_ITEM = /:[,\]}]/;

/** Reads one document, which ends with a line end, as kubectl does. */
export function parseTree(text: string, dialect: Dialect = 'kubectl', isJson = false): SyntaxNode | undefined {
  return parse(text, dialect, true, isJson);
}

/** The same for text that we have printed, where no places are needed. */
export function parseValue(text: string, dialect: Dialect): Json {
  return parse(text, dialect, false, true)?.value ?? null;
}

function parse(written: string, dialect: Dialect, keepsEntries: boolean, isLenient: boolean): SyntaxNode | undefined {
  const isUnusual = hasUnusualBreaks(written);
  const text = isUnusual ? withLineFeeds(written) : written;
  const { events, valueOf } = findEvents(text);
  if (!isLenient) rejectYaml12(text, events);
  return buildTree(
    written,
    events,
    new TreeBuilder(text, dialect, keepsEntries),
    isUnusual ? valueWithBreaks : valueOf,
  );
}

/** js-yaml is fast and follows the specification. Where that is not enough, it gets the text again, masked. */
function findEvents(text: string): { events: Event[]; valueOf: ValueOf } {
  const strict = tryEvents(text);
  if (Array.isArray(strict) && !splitsAtColon(text, strict)) return { events: strict, valueOf: getScalarValue };
  const masked = maskForStrictParser(text);
  const events = tryEvents(masked.text);
  if (!Array.isArray(events)) throw describeError(events, text, masked);
  return { events, valueOf: unmaskedValue };
}

function tryEvents(text: string): Event[] | YAMLException {
  try {
    // The builder checks the depth, and says where it is too great.
    return parseEvents(text, { maxDepth: Infinity });
  } catch (error) {
    if (error instanceof YAMLException) return error;
    throw error instanceof RangeError ? overLimit('too many levels of nesting', LIMITS.depth) : error;
  }
}

function splitsAtColon(text: string, events: readonly Event[]): boolean {
  return (
    COLON_THAT_ENDS_AN_ITEM.test(text) &&
    events.some(
      (event) =>
        event.type === EVENT_ID.SCALAR && COLON_THAT_ENDS_AN_ITEM.test(text.slice(event.valueEnd, event.valueEnd + 2)),
    )
  );
}

/** A quote or bracket that is never closed takes in the lines after it, and the parser stumbles only where those end. */
function describeError({ reason, mark }: YAMLException, text: string, { joined }: Masked): InputError {
  const offset = mark?.position ?? 0;
  const last = joined.findLast(({ start }) => start <= offset);
  const isRightAfter = last && offset >= last.end && !text.slice(last.end, offset).includes('\n');
  // Where the parser quotes the text, that comes after a colon or in quotes, and may be a password that starts with `!`.
  if (!isRightAfter) return new InputError(reason.replace(/(: | ")[^]*/, ''), offset);
  const opener = /["']/.test(text.charAt(last.start)) ? 'quote' : 'bracket';
  return new InputError(`the ${opener} that opens here is not closed where its value ends`, last.start);
}

/** The parser saw a mask, so its shortcut for text with nothing to unfold does not hold. */
function unmaskedValue(text: string, event: ScalarEvent): string {
  if (event.style !== SCALAR_STYLE.DOUBLE_QUOTED) return getScalarValue(text, { ...event, fast: false });
  const inside = replaceEscapedApostrophes(text.slice(event.valueStart, event.valueEnd), "'");
  return decodeScalar(inside, event);
}

function buildTree(
  text: string,
  events: readonly Event[],
  builder: TreeBuilder,
  valueOf: ValueOf,
): SyntaxNode | undefined {
  for (const event of events) {
    if (event.type === EVENT_ID.DOCUMENT) continue;
    if (event.type === EVENT_ID.POP) {
      builder.close();
      continue;
    }
    const anchor = event.anchorStart < 0 ? undefined : text.slice(event.anchorStart, event.anchorEnd);
    if (event.type === EVENT_ID.ALIAS) {
      builder.alias(anchor ?? '', event.anchorStart - 1);
      continue;
    }
    const tag = event.tagStart < 0 ? undefined : text.slice(event.tagStart, event.tagEnd);
    if (event.type === EVENT_ID.SCALAR) {
      const style = styleOf(event);
      const quoteLength = style === 'quoted' ? 1 : 0;
      const start = event.valueStart - quoteLength;
      const end = event.valueEnd + quoteLength;
      builder.scalar({ text: valueOf(text, event), style, start, end, anchor, tag });
    } else {
      const kind = event.type === EVENT_ID.MAPPING ? 'map' : 'list';
      builder.open(kind, event.start, event.style === COLLECTION_STYLE.BLOCK, { anchor, tag });
    }
  }
  return builder.root;
}

function styleOf({ style }: ScalarEvent): ScalarToken['style'] {
  if (style === SCALAR_STYLE.PLAIN) return 'plain';
  return style === SCALAR_STYLE.LITERAL_BLOCK || style === SCALAR_STYLE.FOLDED_BLOCK ? 'block' : 'quoted';
}
