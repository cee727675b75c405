import isEqual from 'lodash/isEqual.js';
import range from 'lodash/range.js';
import { CannotWrite, type Source, type SourceCrd } from '../../migrate/source.js';
import { offsetFinder, positionFinder, type Position } from '../../positions.js';
import { finding, type Finding } from '../../report/finding.js';
import type { EmbeddedText } from './embedded-text.js';
import { fromActions } from './insertions.js';

/** An embedded text with the source of its content. */
export interface Part {
  text: EmbeddedText;
  source: Source;
}

/**
 * One source for a host and the texts in it. `findTexts` gives the texts of the parts, in their order, from any form of
 * the host. It is what reads the result back.
 */
export function nest(
  hostText: string,
  host: Source,
  parts: readonly Part[],
  findTexts: (hostText: string) => EmbeddedText[],
): Source {
  const positionAt = positionFinder(hostText);
  const placed = parts.map((part) => new PlacedPart(part, positionAt));

  const write = (): ReturnType<Source['write']> => {
    const outer = host.write();
    const inner = placed.map((part) => part.write());
    const contents = inner.map(({ text }) => text);
    const findings = [...outer.findings, ...inner.flatMap((written) => written.findings)];
    const firstEdited = placed.find((part, index) => part.text.content !== contents[index]);
    if (!firstEdited) return { text: outer.text, findings };

    const texts = outer.text === hostText ? parts.map(({ text }) => text) : findTexts(outer.text);
    const text = withContents(outer.text, texts, contents);
    const readBack = findTexts(text).map(({ content }) => content);
    if (isEqual(readBack, contents)) return { text, findings };
    const culprit = placed.find((_part, index) => readBack[index] !== contents[index]) ?? firstEdited;
    throw new CannotWrite(describeLeft(READS_BACK_WRONG, positionAt(culprit.text.start)));
  };

  return {
    ...host,
    crds: [...host.crds, ...placed.flatMap((part) => part.crds())],
    findings: [...host.findings, ...placed.flatMap((part) => part.inHost(part.source.findings))],
    unread: [...host.unread, ...placed.flatMap((part) => part.inHost(part.source.unread))],
    claimedLines: [...host.claimedLines, ...placed.flatMap((part) => part.lines())],
    samples: [...(host.samples ?? []), ...placed.flatMap((part) => part.samples())],
    write,
  };
}

const READS_BACK_WRONG =
  'its v1 form would end the string, or would repeat or reorder values that a format such as %s takes by position';

export function describeLeft(cause: string, position: Position | undefined): Finding {
  return finding('embedded-crd', `the v1beta1 CRD in this string is left to you: ${fromActions(cause)}`, {
    ...position,
    advice: 'Remove that cause and run again, or move the CRD to a file of its own.',
  });
}

function withContents(hostText: string, texts: readonly EmbeddedText[], contents: readonly string[]): string {
  let result = '';
  let done = 0;
  for (const [index, text] of texts.entries()) {
    const content = contents[index] ?? text.content;
    if (content === text.content) continue;
    result += hostText.slice(done, text.start) + text.encode(content);
    done = text.end;
  }
  return result + hostText.slice(done);
}

/** A part whose places are given as those of the host. */
class PlacedPart {
  readonly text: EmbeddedText;
  readonly source: Source;
  private readonly offsetInContent: (position: Position) => number;

  constructor(
    { text, source }: Part,
    private readonly positionAt: (offset: number) => Position,
  ) {
    this.text = text;
    this.source = source;
    this.offsetInContent = offsetFinder(text.content);
  }

  crds(): SourceCrd[] {
    return this.source.crds.map((crd) => ({
      ...crd,
      isEmbedded: true,
      variants: crd.variants.map((variant) => ({
        ...variant,
        positionOf: (path) => this.toHost(variant.positionOf(path) ?? {}),
      })),
    }));
  }

  inHost(findings: readonly Finding[]): Finding[] {
    return findings.map((each) => ({ ...each, ...this.toHost(each), message: fromActions(each.message) }));
  }

  lines(): number[] {
    return range(this.positionAt(this.text.start).line, this.positionAt(this.text.end - 1).line + 1);
  }

  samples(): NonNullable<Source['samples']> {
    const { line } = this.positionAt(this.text.start);
    return (this.source.samples ?? []).map((sample) => ({ ...sample, source: `the string at line ${line}` }));
  }

  write(): ReturnType<Source['write']> {
    try {
      const { text, findings } = this.source.write();
      return { text, findings: this.inHost(findings) };
    } catch (error) {
      if (!(error instanceof CannotWrite)) throw error;
      const position = this.toHost(error.finding);
      const isExplained = error.finding.code === 'embedded-crd';
      throw new CannotWrite(
        isExplained ? { ...error.finding, ...position } : describeLeft(error.finding.message, position),
      );
    }
  }

  private toHost({ line = 1, column = 1 }: Partial<Position>): Position {
    return this.positionAt(this.text.toHost(this.offsetInContent({ line, column })));
  }
}
