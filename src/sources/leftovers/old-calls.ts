import { finding, type Finding } from '../../report/finding.js';
import type { TextKind } from './leftovers-context.js';
import type { Lines } from './lines.js';

// One rule for all languages: the API group, with v1beta1 nearby. What is listed here is what is known to be harmless.

/** Its name, or with the version the name of a package, a method or a class. */
const GROUP = /apiextensions\.k8s\.io|api_?extensions(?=\W{0,12}v1_?beta_?1)/gi;
/** Unless it is the version of another group, or of the reviews that a conversion webhook takes. */
const OLD_VERSION =
  /(?<!(?<!extensions\.k8s)\.(?:io|org|com|dev|sh)\\*\/|\b(?:apps|batch|policy|extensions)\/|ReviewVersions\W{0,30}(?:v1\W{1,30})?)v1_?beta_?1/i;
const NEARBY = 160;

/** The text before a mention of the group, and from there on. */
interface Mention {
  before: string;
  after: string;
}

const HARMLESS: Record<string, (mention: Mention) => boolean> = {
  'the current version': ({ after }) => /^[\w.]+\W{1,20}(\w*version\W{1,6})?v1(?!_?beta)/i.test(after),
  'a rule of a role': ({ before, after }) =>
    /api_?groups\W+([\w.*-]+[^\w.*-]+){0,8}$/i.test(before) && !/api_?versions/i.test(before + after),
  'a comment': ({ before }) => /(^|\n)[ \t]*(\/?\*|--\s|;|<!--)[^\n]*$|\s(#|\/\/)\s[^\n]*$/.test(before),
  'a sentence': (mention) => /(\b[a-z]+,? ){6}/i.test(lineOf(mention)) && !/["'/.]$/.test(mention.before),
  'an annotation of the API server': ({ before }) =>
    /selfLink[^\n]*$|last-applied-configuration\W*[^\n]*$/.test(before),
  'a manager or an owner': ({ after }) => /^(.*\n){0,3}.*(fieldsType|fieldsV1|blockOwnerDeletion|\buid\b)/.test(after),
  'a path in an OpenAPI document': ({ before, after }) =>
    before.endsWith('apis/') && /^[^\s"']*["']?: *(\{|\r?\n)/.test(after),
  'a type in an OpenAPI document': ({ before }) => /io\.k8s\.[\w.-]*$/.test(before),
  'the name of a file that kustomize wrote': ({ after }) => after.startsWith('apiextensions.k8s.io_v1beta1_'),
  'a conversion review': ({ before, after }) => /ConversionReview\b/.test(before + after),
  'a question about the cluster': ({ before }) => /APIVersions[^\n]*$/.test(before),
  // Such a type, as `v1beta1.JSON`, works against any cluster. A CRD that is built from one has its own finding.
  'a Go package of types': ({ before, after }) =>
    before.endsWith('pkg/apis/') || /^\w+ +"k8s\.io\/[\w-]+\/pkg\/apis\//.test(after),
  'a Go type that is no CRD': ({ after }) => /^apiextensionsv1beta1\.(?!CustomResourceDefinition\b|New)/.test(after),
};

function lineOf({ before, after }: Mention): string {
  return before.slice(before.lastIndexOf('\n') + 1) + (after.split('\n')[0] ?? '');
}

const USES = 'this uses the v1beta1 API for CRDs, which Kubernetes 1.22 removed; move it to v1';
const OF_DEPENDENCY =
  'a dependency uses the v1beta1 API for CRDs, which Kubernetes 1.22 removed; if it installs CRDs, update that dependency';

/** The first place, if there is one. `isDealtWith` says which lines have a source or another finding. */
export function findOldCalls(lines: Lines, kind: TextKind, isDealtWith: (line: number) => boolean): Finding[] {
  const { text, positionAt } = lines;
  if (kind === 'lock') {
    const [client] = lines.offsetsOf(/(?<=typed\/)apiextensions\/v1beta1/g);
    return client === undefined
      ? []
      : [finding('old-api-call', OF_DEPENDENCY, { ...positionAt(client), severity: 'note' })];
  }
  const offset = lines.offsetsOf(GROUP).find((each) => {
    const [before, after] = [text.slice(Math.max(0, each - NEARBY), each), text.slice(each, each + NEARBY)];
    return (
      !isDealtWith(positionAt(each).line) &&
      OLD_VERSION.test(before + after) &&
      !Object.values(HARMLESS).some((isHarmless) => isHarmless({ before, after }))
    );
  });
  return offset === undefined ? [] : [finding('old-api-call', USES, positionAt(offset))];
}
