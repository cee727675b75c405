import { existsSync, readFileSync } from 'node:fs';
import { dirname, join, relative, resolve, sep } from 'node:path';
import { ancestors } from '../find-files.js';

const NAMES = ['kustomization.yaml', 'kustomization.yml', 'Kustomization'];
const STALE =
  /apiextensions\.k8s\.io\/v1beta1|webhookClientConfig|\/spec\/validation|version\W+v1beta1[^]{0,200}CustomResourceDefinition|CustomResourceDefinition[^]{0,200}version\W+v1beta1/;

/**
 * Finds, for a CRD file, a kustomization above it that lists it and has v1beta1 patches, but is not part of the run.
 * The files outside are only searched as text: nothing is known of them but that they would be left behind.
 */
export function outsideKustomizationFinder(
  isInRun: (path: string) => boolean,
): (crdFile: string) => string | undefined {
  const texts = new Map<string, string>();
  const textOf = (path: string): string => {
    if (!texts.has(path)) texts.set(path, existsSync(path) && !isInRun(path) ? readFileSync(path, 'utf8') : '');
    return texts.get(path) ?? '';
  };
  return (crdFile) =>
    ancestors(dirname(crdFile))
      .flatMap((folder) => NAMES.map((name) => join(folder, name)))
      .find((kustomization) => {
        const [folder, text] = [dirname(kustomization), textOf(kustomization)];
        if (!text.includes(relative(folder, crdFile).replaceAll(sep, '/'))) return false;
        const [, rest = ''] = /^((?:patches|configurations)[^]*)/m.exec(text) ?? [];
        const listed =
          rest
            .split(/^(?:resources|bases):(?:\r?\n[ #-].*)*/m)
            .join('')
            .match(/[\w./-]+\.(?:ya?ml|json)/g) ?? [];
        return [text, ...listed.map((name) => textOf(resolve(folder, name)))].some((content) => STALE.test(content));
      });
}
