import { dirname } from 'node:path';
import { ancestors } from '../files/paths.js';
import { readText } from '../files/read.js';
import { listAt, type Json } from '../json.js';
import { isCustomResource } from '../kubernetes/api-groups.js';
import { withOwnValues } from '../migrate/variants.js';
import type { Account } from '../report/account.js';
import { finding, type Finding } from '../report/finding.js';
import { kustomizationIn } from '../sources/kustomize/model/kustomization.js';
import { isCrd } from '../sources/manifest/crd-places.js';
import { objectsInText, objectsInValue, type Item } from '../sources/manifest/objects.js';
import { readForSearch } from '../sources/migrate-file.js';
import { openValue, readCrds, readCrdsOfValue, type CrdContent } from '../sources/read-crds.js';
import { looksTemplated } from '../sources/template/lexer.js';
import { classify, GIVEN_TEXT, hasSignOfCrd, namesCrdApi, type TextContext } from '../sources/text-kind.js';
import type { FoundCrd, Input, IsRelevant } from './input.js';
import type { ScannedFile } from './scan.js';

export interface FileOptions {
  account: Account;
  /** Set where no objects will be asked for. */
  wantsOnlyCrds?: boolean;
  /** Set where the file has to hold objects, and nothing else. */
  everyFileCounts?: boolean;
  /** Set where a template is no fault: the user said `--no-build`, or its chart has the finding. */
  skipsTemplates?: boolean;
  /** Set where it is one all the same if our model cannot compute a CRD in it. */
  needsCrds?: boolean;
}

const NOT_RENDERED =
  'the custom resources in this template were not checked; give the command what it renders, or pass --no-build';
const NO_OBJECT =
  'this is no whole Kubernetes object; export objects with -o yaml, or leave the file out with --exclude';
const EMPTY = 'it is empty, where an export has at least an empty list';
const COMPRESSED = /\.(gz|tgz|zip|zst|xz|bz2|tar)$/i;

/** A file, judged as it is written. */
export class FileInput implements Input {
  readonly path: string;
  readonly real: string;
  readonly isNamed: boolean;

  constructor(
    private readonly file: ScannedFile,
    private readonly options: FileOptions,
  ) {
    ({ path: this.path, real: this.real, isNamed: this.isNamed } = file);
  }

  *crds(): Iterable<FoundCrd | Finding> {
    const { file, isNamed } = this;
    const { account, wantsOnlyCrds } = this.options;
    const isManifest = file.context.kind === 'manifest';
    if (wantsOnlyCrds) account.read(file.path);
    if (file.fault) return yield file.fault;
    if (!file.namesCrdApi && !file.hasSignOfCrd && !(isNamed && wantsOnlyCrds)) return;
    if (!isManifest && file.context.kind !== 'code' && !isNamed) return;
    const source = isManifest ? readText(file) : readForSearch(file);
    if (!('text' in source)) return yield source;

    const context = { ...file.context, mayHoldCrd: isManifest || file.context.mayHoldCrd };
    const content = crdsOfText(source.text, context, isNamed && wantsOnlyCrds);
    // Only a kustomization can complete a part of a CRD.
    const isPatch = !isNamed && content.hasPatch && ancestors(dirname(file.real)).some(kustomizationIn);
    if (content.crds.length + content.unread.length > 0) account.read(file.path);
    else if (isPatch) account.ignore(file.path, 'patch');
    yield* foundIn(isPatch ? { ...content, partial: [] } : content);
    for (const each of content.unread) {
      const isTemplate = each.code === 'not-compared' && file.context.language !== undefined;
      if (isTemplate && this.options.skipsTemplates && !this.options.needsCrds) continue;
      // What a program computes is as often a test as anything that is deployed.
      yield isManifest || isNamed || each.code !== 'not-compared' ? each : { ...each, severity: 'warning' };
    }
  }

  *objects(isRelevant: IsRelevant): Iterable<Item | Finding> {
    const { file, isNamed } = this;
    const { account, everyFileCounts } = this.options;
    if (everyFileCounts) return yield* this.everyObject();
    if (!file.fault && !isNamed && file.context.kind !== 'manifest') return account.ignore(file.path, 'not-a-manifest');
    const source = file.fault ?? readText(file);
    if (!('text' in source)) return yield source;
    const { text } = source;
    if (file.context.language && looksTemplated(text)) return yield* this.skipTemplate(isRelevant(text));
    if (file.bytes && text.trim() === '')
      return yield finding('unreadable', 'it is empty, so the command before it may have failed');

    // A directory has other YAML too, such as the values of a chart or the settings of CI.
    const isManifest = isNamed || text.includes('apiVersion') || isRelevant(text);
    const mayBeTemplate = !isNamed && /\{[{%]/.test(text);
    for (const item of objectsInText(text)) {
      if (!('code' in item)) {
        const isObject = item.object.apiVersion !== undefined || item.object.kind !== undefined;
        if (isObject && !isCrd(item.object)) account.read(file.path);
        if (isObject || isNamed) yield item;
      } else if (item.severity !== 'error') {
        if (isNamed || isRelevant(text)) yield item;
      } else if (mayBeTemplate && item.code === 'unreadable')
        yield* this.skipTemplate(isRelevant(text), { item, text });
      else if (isManifest) yield item;
    }
    if (isNamed) account.read(file.path);
    account.settle(file.path, 'not-a-manifest');
  }

  /** Whatever its name says, it is read as a manifest. */
  private *everyObject(): Iterable<Item | Finding> {
    const { file } = this;
    this.options.account.read(file.path);
    if (COMPRESSED.test(file.path)) return yield finding('unreadable', 'it is compressed; unpack it first');
    const source = file.fault ?? readText(file);
    if (!('text' in source)) return yield source;
    if (!/^[ \t\uFEFF]*(?!---)[^#\s]/m.test(source.text)) return yield finding('unreadable', EMPTY);
    for (const item of objectsInText(source.text)) {
      // A second key of one name may hide a whole object.
      if ('code' in item) yield { ...item, severity: 'error' };
      else if (item.object.kind && item.object.apiVersion && Object.keys(item.object).length > 2) yield item;
      // A list that is cut off has its own finding, and a string may hold a program's settings.
      else if (
        !(item.object.apiVersion && listAt(item.object, 'items').length > 0) &&
        !(item.isEmbedded && !isCustomResource(item.object))
      )
        yield finding('unreadable', NO_OBJECT, item.positionOf([]));
    }
  }

  /** `fault` is what reading it as YAML came to. */
  private *skipTemplate(isRelevant: boolean, fault?: { item: Finding; text: string }): Iterable<Finding> {
    this.options.account.ignore(this.file.path, 'template');
    if (!isRelevant) return;
    const { line } = fault?.item ?? {};
    const isAtAction = /\{[{%]/.test(fault?.text.split('\n', line).at(-1) ?? '{{');
    if (fault && !isAtAction) yield fault.item;
    else if (this.options.skipsTemplates)
      yield finding('not-rendered', 'the custom resources in templates were skipped');
    else yield finding('not-compared', NOT_RENDERED, { line });
  }
}

/** Text or a parsed value that a caller of the library gave. */
export function givenInput(given: string | object, path = ''): Input {
  const isText = typeof given === 'string';
  return {
    path,
    real: '',
    isNamed: true,
    *crds() {
      const content = isText ? crdsOfText(given, classify(given, GIVEN_TEXT), path !== '') : readCrdsOfValue(given);
      yield* foundIn(content);
      yield* content.unread;
    },
    objects: () =>
      isText ? objectsInText(given) : openValue(given).documents.flatMap((value: Json) => [...objectsInValue(value)]),
  };
}

/** `readsAll` is for a text whose other documents no one else will look at. */
function crdsOfText(text: string, context: TextContext, readsAll = false): CrdContent {
  const mayHoldCrd = context.mayHoldCrd && (readsAll || namesCrdApi(text) || hasSignOfCrd(text));
  return readCrds(text, { ...context, mayHoldCrd, skipsOtherObjects: !readsAll });
}

/** Of a template, it is what the chart's own values give, as far as that is known. */
function foundIn({ crds, partial }: CrdContent): FoundCrd[] {
  return [...crds, ...partial].flatMap(({ variants, isEmbedded }) => {
    const variant = withOwnValues(variants);
    return variant ? [{ json: variant.json, positionOf: variant.positionOf, isEmbedded }] : [];
  });
}
