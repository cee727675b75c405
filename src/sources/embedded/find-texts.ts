import { InputError } from '../../errors.js';
import { readDocuments } from '../../yaml/documents.js';
import { guessLanguage, type Language } from '../template/lexer.js';
import { parseTemplate } from '../template/template.js';
import { CRD_API, type EmbeddedText, type HostLanguage } from './embedded-text.js';
import { GO_RAW_STRINGS } from './go.js';
import { JAVASCRIPT_TEMPLATES } from './javascript.js';
import { PYTHON_TRIPLE_QUOTES } from './python.js';
import { decodeAll, type QuotedText } from './quoted-text.js';
import { findShellHeredocs } from './shell.js';
import { findStrings } from './string-literals.js';
import { findTerraformHeredocs } from './terraform.js';
import { findTemplateStrings, findYamlStrings } from './yaml-strings.js';

const FINDERS: Record<HostLanguage, (host: string) => QuotedText[]> = {
  shell: findShellHeredocs,
  terraform: findTerraformHeredocs,
  go: (host) => findStrings(host, GO_RAW_STRINGS),
  python: (host) => findStrings(host, PYTHON_TRIPLE_QUOTES),
  javascript: (host) => findStrings(host, JAVASCRIPT_TEMPLATES),
};

/** By the file's name, or else by how its text starts. */
const SIGNS: [HostLanguage, name: RegExp, start: RegExp | undefined][] = [
  ['shell', /\.(sh|bash|bats|zsh|ksh)$/i, /^#!.*\b(ba|da|z|k|a)?sh\b|^#!.*\bbats\b/],
  ['terraform', /\.(tf|tfvars|tofu|hcl)$/i, undefined],
  ['go', /\.go$/i, /^(?:\s|\/\/.*\n|\/\*(?:[^*]|\*(?!\/))*\*\/)*package \w+\r?\n/],
  ['python', /\.py$/i, /^#!.*\bpython/],
  ['javascript', /\.[cm]?[jt]sx?$/i, /^#!.*\b(node|deno|bun)\b/],
];

export function hostLanguageOf(name: string, text: string): HostLanguage | undefined {
  const start = text.slice(0, 4000).replace(/^\uFEFF/, '');
  const sign = SIGNS.find(([, pattern]) => pattern.test(name)) ?? SIGNS.find(([, , pattern]) => pattern?.test(start));
  return sign?.[0];
}

export function findInCode(host: string, language: HostLanguage): EmbeddedText[] {
  return decodeAll(host, FINDERS[language](host));
}

/** `language` is set where the manifest is known to be a template. */
export function findInManifest(host: string, language: Language | undefined): EmbeddedText[] {
  const inYaml = language
    ? undefined
    : unlessUnreadable(() =>
        findYamlStrings(
          host,
          readDocuments(host, 'kubectl', (document) => CRD_API.test(document)),
        ),
      );
  return (
    inYaml ?? unlessUnreadable(() => findTemplateStrings(parseTemplate(host, language ?? guessLanguage(host)))) ?? []
  );
}

/** The host's own source reports why it cannot be read. */
function unlessUnreadable(find: () => EmbeddedText[]): EmbeddedText[] | undefined {
  try {
    return find();
  } catch (error) {
    if (error instanceof InputError) return undefined;
    throw error;
  }
}
