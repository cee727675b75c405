// Mirrors Go: net/netip.
import { isIPv4, isIPv6 } from 'node:net';

export interface Address {
  bits: 32 | 128;
  value: bigint;
}

export interface Prefix {
  address: Address;
  length: number;
}

/** An address with a zone counts as none. */
export function parseAddress(text: string): Address | undefined {
  if (isIPv4(text)) return { bits: 32, value: joinGroups(text.split('.').map(Number), 8n) };
  if (!isIPv6(text) || text.includes('%')) return undefined;
  const [head = [], tail = []] = shortestForm(text)
    .split('::')
    .map((half) => half.split(':').filter(Boolean));
  const groups = [...head, ...Array<string>(8 - head.length - tail.length).fill('0'), ...tail];
  const numbers = groups.map((group) => Number.parseInt(group, 16));
  return { bits: 128, value: joinGroups(numbers, 16n) };
}

/** The URL standard writes IPv6 as RFC 5952 does. */
function shortestForm(ipv6: string): string {
  return new URL(`http://[${ipv6}]`).hostname.slice(1, -1);
}

function joinGroups(groups: readonly number[], width: bigint): bigint {
  return groups.reduce((value, group) => (value << width) | BigInt(group), 0n);
}

export function formatAddress({ bits, value }: Address): string {
  const hex = value.toString(16).padStart(bits / 4, '0');
  return bits === 32 ? Buffer.from(hex, 'hex').join('.') : shortestForm(hex.replaceAll(/.{4}(?!$)/g, '$&:'));
}

export function parsePrefix(text: string): Prefix | undefined {
  const [, written = '', length] = /^(.*)\/(0|[1-9]\d*)$/.exec(text) ?? [];
  const address = parseAddress(written);
  return address && Number(length) <= address.bits ? { address, length: Number(length) } : undefined;
}

export function masked({ address, length }: Prefix): Prefix {
  const hostBits = BigInt(address.bits - length);
  return { address: { ...address, value: (address.value >> hostBits) << hostBits }, length };
}

export function isInPrefix(address: Address, prefix: Prefix): boolean {
  const network = masked({ address, length: prefix.length }).address;
  return address.bits === prefix.address.bits && network.value === masked(prefix).address.value;
}
