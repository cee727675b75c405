import type { Span } from '../../yaml/documents.js';

/** A string or a heredoc of a host file. Its span is the part of the host that `encode` replaces. */
export interface EmbeddedText extends Span {
  /** What the host's language makes of it, with a template action for each value that is inserted. */
  content: string;
  hasInsertions: boolean;
  /** Why it must not be edited, where the host shows a reason. */
  obstacle?: string;
  /** Turns an offset in the content into one in the host. */
  toHost(offset: number): number;
  encode(content: string): string;
}

/** The languages whose strings can be edited. */
export type HostLanguage = 'shell' | 'terraform' | 'go' | 'python' | 'javascript';

/** Any mention of the API, however its slash is escaped. A text without one is not worth decoding. */
export const CRD_API = /apiextensions\.k8s\.io\\*\//;
