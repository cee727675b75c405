// Mirrors Go: unicode/utf8.

/** As Go counts them: an emoji is one. */
export function countCharacters(text: string): number {
  return /[\ud800-\udbff]/.test(text) ? Array.from(text).length : text.length;
}
