// Mirrors apiextensions-apiserver: pkg/apiserver/validation/formats.go, with pkg/validation/strfmt of kube-openapi.
import sum from 'lodash/sum.js';
import { parseAddress } from '../go/netip.js';
import { parseRequestUri } from '../go/url.js';

interface Format {
  example: string;
  test(text: string): boolean;
}

const matching = (example: string, pattern: RegExp): Format => ({ example, test: (text) => pattern.test(text) });
const uuid = (version: string, variant: string): RegExp =>
  new RegExp(`^[\\da-f]{8}-?[\\da-f]{4}-?${version}[\\da-f]{3}-?${variant}[\\da-f]{3}-?[\\da-f]{12}$`, 'i');

export function isDate(text: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(text) && (new Date(text).toJSON() as string | null)?.startsWith(text) === true;
}

function isDateTime(text: string): boolean {
  const [date = '', time = ''] = text.toLowerCase().split('t');
  return isDate(date) && /^([01]\d|2[0-3]):[0-5]\d:[0-5]\d(.\d+)?(z|[+-]\d\d:\d\d)$/.test(time);
}

/** The API server still takes leading zeros, which Go has come to reject. */
function bitsOfAddress(text: string): number | undefined {
  return parseAddress(text.replaceAll(/(?<![\da-f])0+(?=[\da-f])/gi, ''))?.bits;
}

function isCidr(text: string): boolean {
  const [, address = '', length] = /^(.*)\/(\d+)$/.exec(text) ?? [];
  return Number(length) <= (bitsOfAddress(address) ?? -1);
}

const ATOMS = String.raw`[^\0- \x7f()<>[\]:;@\\,".]+(?:\.[^\0- \x7f()<>[\]:;@\\,".]+)*`;
const ADDRESS = String.raw`(?:${ATOMS}|"(?:[^"\\\r\n]|\\.)+")@(?:${ATOMS}|\[[\d.:a-f]+\])`;
const EMAIL = new RegExp(String.raw`^\s*(?:${ADDRESS}|(?:"[^"]*"|[^<>@,:;"])*<\s*${ADDRESS}>)\s*(?:\(.*\)\s*)?$`);

function isHostname(text: string): boolean {
  const labels = text.split('.');
  if (Buffer.byteLength(text) > 255 || labels.some((label) => Buffer.byteLength(label) > 63)) return false;
  if (labels.length === 1) return /^[\d\p{S}\p{L}]-?[\d\p{S}\p{L}]*$/u.test(text);
  const isLabel = (label: string): boolean => /^[\d\p{S}\p{L}]([-\d\p{S}\p{L}]*[\d\p{S}\p{L}])?$/u.test(label);
  return labels.every(isLabel) && /\.\p{L}{2,}$/u.test(text);
}

function isRgbColor(text: string): boolean {
  const parts = /^rgb\((.*)\)$/s.exec(text)?.[1]?.split(',') ?? [];
  return parts.length === 3 && parts.every((part) => /^\s*(0|[1-9]\d*)\s*$/.test(part) && Number(part) <= 255);
}

/** Whether the digits, each times the weight of its place, add up to a multiple of `modulus`. */
function addsUp(digits: string, weigh: (digit: number, place: number) => number, modulus: number): boolean {
  return sum(Array.from(digits, (digit, place) => weigh(digit === 'X' ? 10 : Number(digit), place))) % modulus === 0;
}

function isIsbn10(text: string): boolean {
  const digits = text.replaceAll(/[\s-]/g, '');
  return /^\d{9}[\dX]$/.test(digits) && addsUp(digits, (digit, place) => digit * (place + 1), 11);
}

function isIsbn13(text: string): boolean {
  const digits = text.replaceAll(/[\s-]/g, '');
  return /^\d{13}$/.test(digits) && addsUp(digits, (digit, place) => digit * (place % 2 === 0 ? 1 : 3), 10);
}

const CARD_NUMBER =
  /^(4\d{12}(\d{3})?|5[1-5]\d{14}|6(011|5\d\d)\d{12}|3[47]\d{13}|3(0[0-5]|[68]\d)\d{11}|(2131|1800|35\d{3})\d{11})$/;

function isCreditCard(text: string): boolean {
  const digits = text.replaceAll(/\D/g, '');
  const luhn = (digit: number, place: number): number =>
    (digits.length - place) % 2 === 0 ? ((digit * 2) % 10) + Math.floor(digit / 5) : digit;
  return CARD_NUMBER.test(digits) && addsUp(digits, luhn, 10);
}

/** The formats that the API server checks, by name without dashes. */
const FORMATS = new Map<string, Format>(
  Object.entries({
    bsonobjectid: matching('0123456789abcdef01234567', /^[\da-f]{24}$/i),
    byte: matching('YQ==', /^(?:[a-z\d+/]{4})*(?:[a-z\d+/]{2}==|[a-z\d+/]{3}=|[a-z\d+/]{4})$/i),
    cidr: { example: '10.0.0.0/8', test: isCidr },
    creditcard: { example: '4111111111111111', test: isCreditCard },
    date: { example: '2020-01-01', test: isDate },
    datetime: { example: '2020-01-01T00:00:00Z', test: isDateTime },
    duration: matching(
      '1s',
      /^[-+]?0$|\d\s*(ns|us|\u00B5s|ms|s|m|h|hr|d|w|wk|(nano|micro|milli|sec|min|hour|day|week)[a-z]*)(?![a-z])/i,
    ),
    email: matching('a@example.com', EMAIL),
    hexcolor: matching('#ffffff', /^#?([\da-f]{3}|[\da-f]{6})$/i),
    hostname: { example: 'example.com', test: isHostname },
    ipv4: { example: '10.0.0.1', test: (text: string) => bitsOfAddress(text) !== undefined && text.includes('.') },
    ipv6: { example: '::1', test: (text: string) => parseAddress(text)?.bits === 128 },
    isbn: { example: '0321751043', test: (text: string) => isIsbn10(text) || isIsbn13(text) },
    isbn10: { example: '0321751043', test: isIsbn10 },
    isbn13: { example: '9780321751041', test: isIsbn13 },
    mac: matching(
      '00:00:5e:00:53:01',
      /^(?=.{17}$|.{23}$|.{59}$)[\da-f]{2}([:-])([\da-f]{2}\1)+[\da-f]{2}$|^(?=.{14}$|.{19}$|.{49}$)([\da-f]{4}\.)+[\da-f]{4}$/i,
    ),
    password: matching('a', /^/),
    rgbcolor: { example: 'rgb(0,0,0)', test: isRgbColor },
    ssn: matching('111-22-3333', /^\d{3}[- ]\d\d[- ]\d{4}$/),
    uri: { example: 'https://example.com', test: (text: string) => parseRequestUri(text) !== undefined },
    uuid: matching('123e4567-e89b-12d3-a456-426614174000', uuid('[\\da-f]', '[\\da-f]')),
    uuid3: matching('123e4567-e89b-32d3-a456-426614174000', uuid('3', '[\\da-f]')),
    uuid4: matching('123e4567-e89b-42d3-a456-426614174000', uuid('4', '[89ab]')),
    uuid5: matching('123e4567-e89b-52d3-a456-426614174000', uuid('5', '[89ab]')),
  }),
);

/** Undefined for a format that the API server ignores, such as `int32`. */
export function checkedFormat(name: string | undefined): Format | undefined {
  return name === undefined ? undefined : FORMATS.get(name.replaceAll('-', ''));
}
