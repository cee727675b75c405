// Mirrors Go: net/url, which takes and rejects other texts than the URL standard does.
import { isIPv6 } from 'node:net';

export interface Url {
  scheme: string;
  hasUser: boolean;
  /** With its port. */
  host: string;
  escapedPath: string;
  query: string;
}

const PARTS = /^(?:(?<scheme>[a-z][a-z\d+.-]*):)?(?<rest>[^?]*)(?:\?(?<query>[^]*))?$/i;
const BAD_ESCAPE = /%(?![\da-f]{2})/i;
const USER = /^[-\w.:~!$&'()*+,;=%@]*$/;
const HOST = /^(?:[-\w.~!$&'()*+,;=:<>"\]\u0080-\u{10ffff}]|%25|%[89a-f][\da-f])*$/iu;
const PATH_AS_WRITTEN = /^[-\w.~!$&'()*+,;=:@/[\]%]*$/;

/** An absolute URL or an absolute path. A `#` is an ordinary character here. */
export function parseRequestUri(text: string, mayLackScheme = false): Url | undefined {
  // oxlint-disable-next-line no-control-regex -- Go rejects exactly these.
  if (/[\0-\x1f\x7f]/.test(text)) return undefined;
  const { scheme = '', rest = '', query = '' } = PARTS.exec(text)?.groups ?? {};
  const url = { scheme: scheme.toLowerCase(), hasUser: false, host: '', escapedPath: '', query };
  if (text === '*') return { ...url, escapedPath: text };
  if (!rest.startsWith('/')) return scheme ? url : undefined;

  const [, authority = '', path = rest] =
    (scheme || (mayLackScheme && !rest.startsWith('///')) ? /^\/\/([^/]*)([^]*)$/.exec(rest) : undefined) ?? [];
  const at = authority.lastIndexOf('@');
  const user = authority.slice(0, Math.max(0, at));
  const host = authority.slice(at + 1);
  if (!USER.test(user) || BAD_ESCAPE.test(user) || BAD_ESCAPE.test(path) || !isHost(host)) return undefined;
  return { ...url, hasUser: at >= 0, host: unescape(host).toString(), escapedPath: escapePath(path) };
}

/** As above, but a fragment is taken off first, and `//a` is a host. */
export function parseUrl(text: string): Url | undefined {
  const [, beforeFragment = '', fragment = ''] = /^([^#]*)#?([^]*)$/.exec(text) ?? [];
  return BAD_ESCAPE.test(fragment) ? undefined : parseRequestUri(beforeFragment, true);
}

function isHost(host: string): boolean {
  const inBrackets = /^\[(.*?)(%25.+)?\](:\d*)?$/.exec(host);
  if (inBrackets) return isIPv6(inBrackets[1] ?? '');
  return HOST.test(host) && !/:[^:]*[^\d:][^:]*$/.test(host);
}

function unescape(text: string): Buffer {
  const bytes = Buffer.from(text).toString('latin1');
  const decode = (_escape: string, hex: string): string => String.fromCodePoint(Number.parseInt(hex, 16));
  return Buffer.from(bytes.replaceAll(/%([\da-f]{2})/gi, decode), 'latin1');
}

function escapePath(path: string): string {
  if (PATH_AS_WRITTEN.test(path)) return path;
  const encode = (byte: string): string => `%${byte.charCodeAt(0).toString(16).toUpperCase().padStart(2, '0')}`;
  return unescape(path)
    .toString('latin1')
    .replaceAll(/[^-\w.~$&+,/:;=@]/g, encode);
}
