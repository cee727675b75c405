import { toV1Paths } from '../../../transforms/plain/field-map.js';
import { finding, type Finding } from '../../report/finding.js';
import type { LeftoversContext } from './leftovers-context.js';
import type { Lines } from './lines.js';

// A script that reads `.spec.version` of a migrated CRD gets null, and most go on with that.

/** Between two keys: `.`, `?.`, `/`, `"]["`, `", "` or `").get("`. */
const STEP = String.raw`(?:\??\.|/|["']?\]?(?:\?\.)?\[["':]|["'], *["']|["'](?:, *\{\})?\)\.get\(["']|\.get\(["']|["']\]\.(?:get\(["'])?)`;
const KEYS = `(version|validation|subresources|additionalPrinterColumns|conversion${STEP}(webhookClientConfig|conversionReviewVersions))`;
const OLD_PATH = new RegExp(String.raw`(?<![\w-])spec${STEP}${KEYS}(?![\w-])`, 'gi');
const SPELLINGS = [
  'version',
  'validation',
  'subresources',
  'additionalPrinterColumns',
  'webhookClientConfig',
  'conversionReviewVersions',
];

const NAMES_A_CRD =
  /(?<![a-z])crds?(?![a-z])|(?<![A-Z])CRDs?|Crds?(?![a-z])|[cC]ustom_?[rR]esource_?[dD]efinition|openAPIV3Schema/;
/** Many other kinds have a `spec.version`. */
const NAMES_ANOTHER_KIND =
  /csv|clusterserviceversion|kubectl\b.*\bget +(?!crd|customresourcedef)[a-z]|\.(ya?ml|json)\b/i;
const QUERY_TOOL = /\b(yq|jq|jsonpath)\b/;
const LINES_ABOVE = 4;

export function mayReadOldPath(text: string): boolean {
  return text.search(OLD_PATH) >= 0;
}

/** Each line of code that reads such a path, where that line or one just above it shows that it is reading a CRD. */
export function findOldFieldPaths(lines: Lines, { kind, crdFiles = [] }: LeftoversContext): Finding[] {
  const matches = [...lines.text.matchAll(OLD_PATH)].filter(({ index }) => !lines.isComment(index));
  const rows = matches.length > 0 ? lines.text.split('\n') : [];
  const namesCrd = (row: string): boolean => NAMES_A_CRD.test(row) || crdFiles.some((name) => row.includes(name));

  return matches.flatMap(({ index, 1: key = '', 2: inConversion }) => {
    const position = lines.positionAt(index);
    const own = rows[position.line - 1] ?? '';
    const above = rows.slice(Math.max(0, position.line - 1 - LINES_ABOVE), position.line - 1);
    const isOfCrd = namesCrd(own) || (!NAMES_ANOTHER_KIND.test(own) && above.some(namesCrd));
    // In a manifest, only a command reads anything. Code that knows `versions` too has a fallback.
    const isRead = kind === 'code' || QUERY_TOOL.test(own);
    const knowsBoth = rows
      .slice(Math.max(0, position.line - 3), position.line + 2)
      .some((row) => /spec\W{1,8}versions\b/i.test(row));
    if (!isOfCrd || !isRead || knowsBoth) return [];

    const name = SPELLINGS.find((each) => each.toLowerCase() === (inConversion ?? key).toLowerCase()) ?? key;
    const path = inConversion ? ['spec', 'conversion', name] : ['spec', name];
    const moved = toV1Paths(path, [['[*]']])
      .flat()
      .join('.')
      .replace('.[*]', '[*]');
    return [finding('old-field-path', `this reads .${path.join('.')} of a CRD, which v1 has at .${moved}`, position)];
  });
}
