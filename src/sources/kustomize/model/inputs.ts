import { basename, isAbsolute, resolve } from 'node:path';
import { closest } from '../../../../transforms/plain/spelling.js';
import { isFile, isDirectory, realPath } from '../../../files/paths.js';
import { readText } from '../../../files/read.js';
import { DISK, textOf } from '../../../files/tree.js';
import { listAt, objectAt, stringAt, type Json } from '../../../json.js';
import { readList } from '../../../kubernetes/lists.js';
import { ConfigText } from './config-text.js';
import { isInlineText, isRemote, kustomizationIn } from './kustomization.js';

// Lists the files that a build reads, which says what a change affects, and whether the real kustomize may be run on them.
// kustomize fetches any path that is a URL, so every key must be known, and every path must lead to a local file.

export interface BuildInputs {
  /** The real paths of all that a build reads. */
  files: string[];
  /** Those of them that are no objects: kustomizations, patches and other settings. */
  patches: string[];
  /** Paths that lead through a link, with where they lead. */
  links: Map<string, string>;
  /** Why it must not be built. */
  obstacle: string | undefined;
}

const KEYS_WITHOUT_PATHS =
  /^(apiVersion|kind|metadata|namespace|name(Prefix|Suffix)|common(Labels|Annotations)|labels|images|imageTags|replicas|vars|generatorOptions|buildMetadata|sortOptions|helmGlobals)$/i;
const KEYS_WITH_PATHS =
  /^(resources|bases|components|crds|configurations|generators|transformers|validators|patches(StrategicMerge|Json6902)?|replacements|openapi|(configMap|secret)Generator)$/i;
const COMMON_KEYS = [
  'resources',
  'components',
  'patches',
  'namespace',
  'images',
  'labels',
  'replacements',
  'configMapGenerator',
  'secretGenerator',
];
const PLUGIN_LISTS = ['generators', 'transformers', 'validators'];

class Unbuildable extends Error {}

/** Without `entersBases`, it leaves out what other kustomizations bring in. */
export function inputsOf(directory: string, { entersBases = true } = {}): BuildInputs {
  const finder = new InputFinder(entersBases);
  finder.addKustomization(directory);
  const files = [...finder.files];
  return {
    files,
    patches: files.filter((file) => !finder.manifests.has(file)),
    links: finder.links,
    obstacle: finder.obstacle,
  };
}

class InputFinder {
  readonly files = new Set<string>();
  /** The resources, and the files from which a generator makes a ConfigMap or a Secret. */
  readonly manifests = new Set<string>();
  readonly links = new Map<string, string>();
  obstacle: string | undefined;

  constructor(private readonly entersBases: boolean) {}

  /** `runner` is set for a kustomization that gathers plugins: their paths are relative to the one that runs them. */
  addKustomization(directory: string, runner?: string): void {
    const file = kustomizationIn(directory);
    if (file && this.files.has(realPath(file)) && !runner) return;
    this.attempt(() => {
      const [kustomization] = documentsOf(this.addFile(directory, file ?? 'kustomization.yaml', true));
      const keys = Object.keys(objectAt(kustomization));
      const unknown = keys.find((key) => !KEYS_WITHOUT_PATHS.test(key) && !KEYS_WITH_PATHS.test(key));
      if (unknown) this.obstacle ??= describeUnknownKey(unknown);
      if (runner && keys.some((key) => !/^(apiVersion|kind|metadata|resources|bases)$/i.test(key))) {
        throw new Unbuildable('it changes its own transformers');
      }

      for (const reference of stringsUnder(kustomization, 'resources', 'bases', 'components'))
        this.attempt(() => this.addResource(directory, reference, runner));
      for (const reference of stringsUnder(kustomization, ...PLUGIN_LISTS))
        this.attempt(() => this.addResource(directory, reference, directory));
      const entries = valuesUnder(kustomization, 'patches', 'patchesJson6902', 'replacements', 'openapi');
      const listed = stringsUnder(kustomization, 'crds', 'configurations', 'patchesStrategicMerge', 'patches');
      this.addFiles(directory, [...listed, ...entries.flatMap(pathsIn)]);
      this.addFiles(
        directory,
        valuesUnder(kustomization, 'configMapGenerator', 'secretGenerator').flatMap(pathsIn),
        true,
      );
    });
  }

  private addResource(directory: string, reference: string, runner: string | undefined): void {
    if (runner && isInlineText(reference) && !isRemote(reference.split('\n')[0] ?? '')) {
      this.addPlugins(new ConfigText('', reference), runner);
      return;
    }
    const path = this.locate(directory, reference);
    if (isDirectory(path) && runner && this.files.has(kustomizationIn(path) ?? '')) return;
    if (isDirectory(path) && !runner && !this.entersBases) return;
    if (isDirectory(path)) this.addKustomization(path, runner);
    else if (runner) this.addPlugins(this.addFile(directory, reference), runner);
    else this.addFiles(directory, [reference], true);
  }

  private addPlugins(text: ConfigText, runner: string): void {
    const configs = documentsOf(text).flatMap((value) => readList(value, [], false).items.map(({ object }) => object));
    for (const config of configs) {
      const kind = stringAt(config, 'kind');
      if (stringAt(config, 'apiVersion') !== 'builtin' || kind.startsWith('Helm'))
        throw new Unbuildable(`it needs the plugin ${/^\w+$/.test(kind) ? kind : 'that it configures'}`);
      this.addFiles(runner, [config, ...valuesUnder(config, 'replacements')].flatMap(pathsIn));
    }
  }

  private addFiles(directory: string, references: readonly string[], areManifests = false): void {
    for (const reference of references) {
      // The content of a patch may have a URL in it. A path that is one starts with it.
      if (isInlineText(reference) && !/^\s*[\w+.-]+:\/\//.test(reference)) continue;
      this.attempt(() => {
        const path = this.locateFile(directory, reference);
        this.files.add(path);
        if (areManifests) this.manifests.add(path);
      });
    }
  }

  private addFile(directory: string, reference: string, mayBeAbsolute = false): ConfigText {
    const path = this.locateFile(directory, reference, mayBeAbsolute);
    this.files.add(path);
    const source = readText({ path });
    if (!('text' in source)) throw new Unbuildable(`${basename(path)} cannot be read`);
    return new ConfigText(path, source.text);
  }

  private locateFile(directory: string, reference: string, mayBeAbsolute = false): string {
    const path = this.locate(directory, reference, mayBeAbsolute);
    if (!isFile(path)) throw new Unbuildable(describeMissing(directory, reference));
    return path;
  }

  private locate(directory: string, reference: string, mayBeAbsolute = false): string {
    if (!mayBeAbsolute && isRemote(reference)) throw new Unbuildable('it has a remote base or file');
    if (!mayBeAbsolute && isAbsolute(reference))
      throw new Unbuildable('it lists an absolute path, which a copy would not follow');
    const path = resolve(directory, reference);
    const real = realPath(path);
    if (real !== path) this.links.set(path, real);
    return real;
  }

  /** The search goes on past an obstacle, since the files also say which projects a change affects. */
  private attempt(action: () => unknown): void {
    try {
      action();
    } catch (error) {
      if (!(error instanceof Unbuildable)) throw error;
      this.obstacle ??= error.message;
    }
  }
}

function describeUnknownKey(key: string): string {
  if (!/^\w+$/.test(key)) return 'it has a key that kustomize does not know';
  const meant = closest(key, COMMON_KEYS);
  return meant
    ? `it has the key ${key}; did you mean ${meant}?`
    : `it uses ${key}, which may need a plugin or the network`;
}

/** What is listed may be a secret in the wrong place, so it is named only if it looks like a file of objects. */
function describeMissing(directory: string, reference: string): string {
  const file = kustomizationIn(directory);
  if (!file) return `the directory ${basename(directory)} has no kustomization`;
  const line =
    textOf(file, DISK)
      .split('\n')
      .findIndex((text) => text.includes(reference)) + 1;
  const place = `${basename(directory)}/${basename(file)}${line > 0 ? `:${line}` : ''}`;
  const isSafe = /^[\w./-]*\.(ya?ml|json|env)$/.test(reference);
  return `${isSafe ? reference : 'a file or a directory'} is missing, and ${place} lists it`;
}

function documentsOf({ documents, fault }: ConfigText): Json[] {
  if (fault) throw new Unbuildable('one of its files is no YAML');
  return documents.map(({ value }) => value);
}

/** The values under these keys, in any letter case, with lists spread. */
function valuesUnder(map: Json | undefined, ...keys: string[]): Json[] {
  const wanted = keys.map((key) => key.toLowerCase());
  const entries = Object.entries(objectAt(map)).filter(([key]) => wanted.includes(key.toLowerCase()));
  return entries.flatMap(([, value = null]) => (Array.isArray(value) ? listAt(value) : [value]));
}

function stringsUnder(map: Json | undefined, ...keys: string[]): string[] {
  return valuesUnder(map, ...keys).filter((value) => typeof value === 'string');
}

/** A generator's file may be written as `key=path`. */
function pathsIn(entry: Json): string[] {
  const files = stringsUnder(entry, 'files').map((file) => file.slice(file.indexOf('=') + 1));
  const keys = stringsUnder(entry, 'files').filter(isRemote);
  return [...stringsUnder(entry, 'path', 'paths', 'env', 'envs', 'targetFilePath'), ...keys, ...files].filter(Boolean);
}
