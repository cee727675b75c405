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

export function markdownText(text: string): string {
  return oneLine(text).replaceAll(
    /[\\`*_[\]<>|&~#@!$]|:(?=\/\/|\w+:)|(?<=www)\./g,
    (character) => `&#${character.charCodeAt(0)};`,
  );
}

export function annotationMessage(text: string): string {
  return oneLine(text).replaceAll('%', '%25');
}

export function annotationProperty(text: string): string {
  return annotationMessage(text).replaceAll(':', '%3A').replaceAll(',', '%2C');
}
