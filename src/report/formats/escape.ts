/** Control characters, line separators and direction overrides, which could forge a line or restyle a terminal. */
const UNSAFE = /[\p{Cc}\u2028\u2029\u202a-\u202e\u2066-\u2069]/gu;

/** Users' text as one inert line. */
export function oneLine(text: string): string {
  return text.replaceAll(UNSAFE, (character) =>
    character === '\n' ? '\\n' : `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`,
  );
}

/** A path that starts a line must not read as a command to a CI runner. */
export function linePath(path: string): string {
  return oneLine(/^\s*(::|##)/.test(path) ? `./${path}` : path);
}

/** Ends at a space, but for one inside backticks or double quotes. */
const WORD = /(?:`[^`]+`|"(?:\\.|[^"\\])*"|[^ ])+/g;
/** What Markdown, and GitHub's mentions, links and emoji, make nothing of. */
const PLAIN_WORD = /^[\p{L}\d][\p{L}\d'-]*$/u;

/** Users' text as one inert line of Markdown. Any word that could mean something there is code. */
export function markdownText(text: string): string {
  return oneLine(text).replaceAll(WORD, (word) => {
    const [, opening = '', core = '', closing = ''] = /^(\(?)(.*?)([,;:.)]*)$/.exec(word) ?? [];
    if (core === '') return codeSpan(word);
    return opening + (PLAIN_WORD.test(core) ? core : codeSpan(/^`([^`]+)`$/.exec(core)?.[1] ?? core)) + closing;
  });
}

export function codeSpan(text: string): string {
  const longestRun = Math.max(0, ...Array.from(text.matchAll(/`+/g), ([run]) => run.length));
  const fence = '`'.repeat(longestRun + 1);
  const padding = longestRun > 0 ? ' ' : '';
  return `${fence}${padding}${oneLine(text)}${padding}${fence}`;
}

export function annotationMessage(text: string): string {
  return oneLine(text).replaceAll('%', '%25');
}

export function annotationProperty(text: string): string {
  return annotationMessage(text).replaceAll(':', '%3A').replaceAll(',', '%2C');
}
