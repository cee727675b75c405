import { dirname } from 'node:path';
import once from 'lodash/once.js';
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
const IS_COMPRESSED = 'it is compressed; unpack it first';
const ACTION = /\{[{%]/;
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

  crds(): (FoundCrd | Finding)[] {
    const { file, isNamed } = this;
    const { account, wantsOnlyCrds = false } = this.options;
    const isManifest = file.context.kind === 'manifest';
    const readsAll = isNamed && wantsOnlyCrds;
    if (wantsOnlyCrds) account.read(file.path);
    if (file.fault) return [file.fault];
    if (readsAll && COMPRESSED.test(file.path)) return [finding('unreadable', IS_COMPRESSED)];
    const mayHoldCrd = (file.namesCrdApi || file.hasSignOfCrd) && (isManifest || file.context.kind === 'code');
    if (!mayHoldCrd && !readsAll) return [];
    const source = isManifest ? readText(file) : readForSearch(file);
    if (!('text' in source)) return [source];

    const content = crdsOfText(
      source.text,
      { ...file.context, mayHoldCrd: isManifest || file.context.mayHoldCrd },
      readsAll,
    );
    // Only a kustomization can complete a part of a CRD.
    const isPatch = !isNamed && content.hasPatch && ancestors(dirname(file.real)).some(kustomizationIn);
    if (content.crds.length + content.unread.length > 0) account.read(file.path);
    else if (isPatch) account.ignore(file.path, 'patch');
    return [
      ...foundIn(isPatch ? { ...content, partial: [] } : content),
      ...content.unread.flatMap((each) => this.weigh(each)),
    ];
  }

  objects(isRelevant: IsRelevant): Iterable<Item | Finding> {
    const { file } = this;
    const { account, everyFileCounts } = this.options;
    if (!everyFileCounts && !file.fault && !this.isNamed && file.context.kind !== 'manifest') {
      account.ignore(file.path, 'not-a-manifest');
      return [];
    }
    if (everyFileCounts && COMPRESSED.test(file.path)) return [finding('unreadable', IS_COMPRESSED)];
    const source = file.fault ?? readText(file);
    if (!('text' in source)) return [source];
    const { text } = source;
    const isEmpty = !/^[ \t\uFEFF]*(?!---)[^#\s]/m.test(text);
    if (everyFileCounts) return isEmpty ? [finding('unreadable', EMPTY)] : this.everyObject(text);
    if (isEmpty && file.bytes) return [finding('unreadable', 'it is empty, so the command before it may have failed')];
    return file.context.language && looksTemplated(text)
      ? this.skipTemplate(isRelevant(text))
      : this.objectsAmongOthers(text, isRelevant);
  }

  /** What becomes of a part that may hold a CRD, and was not read. */
  private weigh(unread: Finding): Finding[] {
    const { kind, language } = this.file.context;
    const { skipsTemplates, needsCrds } = this.options;
    if (unread.code !== 'not-compared') return [unread];
    if (language !== undefined && skipsTemplates && !needsCrds) return [];
    // What a program computes is as often a test as anything that is deployed.
    return [kind === 'manifest' || this.isNamed ? unread : { ...unread, severity: 'warning' }];
  }

  /** A directory has other YAML too, such as the values of a chart or the settings of CI. */
  private *objectsAmongOthers(text: string, isRelevant: IsRelevant): Iterable<Item | Finding> {
    const { path, isNamed } = this;
    const { account } = this.options;
    const isOurs = once(() => isNamed || isRelevant(text));
    const lineAt = (line: number | undefined): string => text.split('\n', line).at(-1) ?? '';
    for (const item of objectsInText(text)) {
      if (!('code' in item)) {
        const isObject = item.object.apiVersion !== undefined || item.object.kind !== undefined;
        if (isObject && !isCrd(item.object)) account.read(path);
        if (isObject || isNamed) yield item;
      } else if (!isNamed && item.code === 'unreadable' && ACTION.test(isOurs() ? lineAt(item.line) : text)) {
        yield* this.skipTemplate(isOurs(), item.line);
      } else if (isOurs() || (item.severity === 'error' && text.includes('apiVersion'))) yield item;
    }
    if (isNamed) account.read(path);
    account.settle(path, 'not-a-manifest');
  }

  /** Whatever its name says, it is read as a manifest. */
  private *everyObject(text: string): Iterable<Item | Finding> {
    this.options.account.read(this.path);
    for (const item of objectsInText(text)) {
      if ('code' in item) {
        // A second key of one name may hide a whole object.
        yield { ...item, severity: 'error' };
        continue;
      }
      const { object, isEmbedded } = item;
      // A list that is cut off has its own finding, and a string may hold a program's settings.
      const isExcused =
        (object.apiVersion && listAt(object, 'items').length > 0) || (isEmbedded && !isCustomResource(object));
      if (object.kind && object.apiVersion && Object.keys(object).length > 2) yield item;
      else if (!isExcused) yield finding('unreadable', NO_OBJECT, item.positionOf([]));
    }
  }

  private skipTemplate(isRelevant: boolean, line?: number): Finding[] {
    this.options.account.ignore(this.path, 'template');
    if (!isRelevant) return [];
    return this.options.skipsTemplates
      ? [finding('not-rendered', 'the custom resources in templates were skipped')]
      : [finding('not-compared', NOT_RENDERED, { line })];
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
