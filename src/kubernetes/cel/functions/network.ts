// Mirrors apiserver: pkg/cel/library/urls.go, ip.go and cidr.go.
import {
  formatAddress,
  isInPrefix,
  masked,
  parseAddress,
  parsePrefix,
  type Address,
  type Prefix,
} from '../../go/netip.js';
import { parseRequestUri, parseUrl, type Url } from '../../go/url.js';
import { fail } from '../values/errors.js';
import { Opaque } from '../values/values.js';
import { COPY, ONE_PASS, reading, type Functions, type Price } from './prices.js';

function toUrl(text: string): Opaque<Url> {
  const url = parseRequestUri(text) && parseUrl(text);
  return url ? new Opaque('url', text, url) : fail('not a URL');
}

function queryOf({ query }: Url): Map<string, string[]> {
  const parameters = new URLSearchParams(
    query
      .split('&')
      .filter((pair) => !/;|%(?![\da-f]{2})/i.test(pair))
      .join('&'),
  );
  return new Map([...parameters.keys()].map((name) => [name, parameters.getAll(name)]));
}

/** Kubernetes rejects an IPv4 address that is written as IPv6. */
function isAllowed(address: Address | undefined): address is Address {
  return address !== undefined && !isIn(address, '::ffff:0:0/96');
}

function isIn(address: Address, ...prefixes: string[]): boolean {
  return prefixes.map(parsePrefix).some((prefix) => prefix && isInPrefix(address, prefix));
}

function ipOf(address: Address | undefined): Opaque<Address> {
  return isAllowed(address) ? new Opaque('ip', formatAddress(address), address) : fail('not an IP address');
}

function cidrOf(prefix: Prefix | undefined): Opaque<Prefix> {
  if (!prefix || !isAllowed(prefix.address)) return fail('not a CIDR');
  return new Opaque('cidr', `${formatAddress(prefix.address)}/${prefix.length}`, prefix);
}

function containsCidr({ content: outer }: Opaque<Prefix>, { content: inner }: Opaque<Prefix>): boolean {
  return outer.length <= inner.length && isInPrefix(inner.address, outer);
}

const UNSPECIFIED = ['0.0.0.0/32', '::/128'];
const LOOPBACK = ['127.0.0.0/8', '::1/128'];
const LINK_LOCAL = ['169.254.0.0/16', 'fe80::/10'];
const NOT_GLOBAL_UNICAST = [
  ...UNSPECIFIED,
  ...LOOPBACK,
  ...LINK_LOCAL,
  '224.0.0.0/4',
  'ff00::/8',
  '255.255.255.255/32',
];
const LINK_LOCAL_MULTICAST = ['224.0.0.0/24', ...Array.from('0123456789abcdef', (flags) => `ff${flags}2::/16`)];

const IPV6_BYTES = 16;
const CONTAINS_IP = reading(2 * IPV6_BYTES);
const CONTAINS_CIDR = CONTAINS_IP + reading(IPV6_BYTES) + 1;

function afterParsing(cost: number): Price {
  return { cost: (_cidr, text) => cost + reading(text.size) };
}

export const NETWORK_FUNCTIONS: Functions = {
  'isURL(string): bool': (text: string) => parseRequestUri(text) !== undefined,
  'url(string): url': [toUrl, COPY],
  '.getScheme(url): string': ({ content }: Opaque<Url>) => content.scheme,
  '.getHost(url): string': ({ content }: Opaque<Url>) => content.host,
  '.getHostname(url): string': ({ content }: Opaque<Url>) =>
    content.host.replace(/:\d*$/, '').replace(/^\[(.*)\]$/, '$1'),
  '.getPort(url): string': ({ content }: Opaque<Url>) => /:(\d*)$/.exec(content.host)?.[1] ?? '',
  '.getEscapedPath(url): string': ({ content }: Opaque<Url>) => content.escapedPath,
  '.getQuery(url): map<string,list<string>>': ({ content }: Opaque<Url>) => queryOf(content),

  'isIP(string): bool': [(text: string) => isAllowed(parseAddress(text)), ONE_PASS],
  'ip(string): ip': [(text: string) => ipOf(parseAddress(text)), ONE_PASS],
  'ip.isCanonical(string): bool': [
    (text: string) => ipOf(parseAddress(text)).identity === text,
    { cost: (text) => reading(text.size, 2) },
  ],
  'string(ip): string': ({ identity }: Opaque) => identity,
  '.family(ip): int': ({ content }: Opaque<Address>) => (content.bits === 32 ? 4n : 6n),
  '.isUnspecified(ip): bool': ({ content }: Opaque<Address>) => isIn(content, ...UNSPECIFIED),
  '.isLoopback(ip): bool': ({ content }: Opaque<Address>) => isIn(content, ...LOOPBACK),
  '.isLinkLocalUnicast(ip): bool': ({ content }: Opaque<Address>) => isIn(content, ...LINK_LOCAL),
  '.isLinkLocalMulticast(ip): bool': ({ content }: Opaque<Address>) => isIn(content, ...LINK_LOCAL_MULTICAST),
  '.isGlobalUnicast(ip): bool': ({ content }: Opaque<Address>) => !isIn(content, ...NOT_GLOBAL_UNICAST),

  'isCIDR(string): bool': [(text: string) => isAllowed(parsePrefix(text)?.address), ONE_PASS],
  'cidr(string): cidr': [(text: string) => cidrOf(parsePrefix(text)), ONE_PASS],
  'string(cidr): string': ({ identity }: Opaque) => identity,
  '.ip(cidr): ip': ({ content }: Opaque<Prefix>) => ipOf(content.address),
  '.masked(cidr): cidr': ({ content }: Opaque<Prefix>) => cidrOf(masked(content)),
  '.prefixLength(cidr): int': ({ content }: Opaque<Prefix>) => BigInt(content.length),
  '.containsIP(cidr, ip): bool': [
    (cidr: Opaque<Prefix>, ip: Opaque<Address>) => isInPrefix(ip.content, cidr.content),
    { cost: () => CONTAINS_IP },
  ],
  '.containsIP(cidr, string): bool': [
    (cidr: Opaque<Prefix>, text: string) => isInPrefix(ipOf(parseAddress(text)).content, cidr.content),
    afterParsing(CONTAINS_IP),
  ],
  '.containsCIDR(cidr, cidr): bool': [containsCidr, { cost: () => CONTAINS_CIDR }],
  '.containsCIDR(cidr, string): bool': [
    (cidr: Opaque<Prefix>, text: string) => containsCidr(cidr, cidrOf(parsePrefix(text))),
    afterParsing(CONTAINS_CIDR),
  ],
};
