// Mirrors apiextensions-apiserver: pkg/apiserver/validation/formats.go, with pkg/validation/strfmt of kube-openapi.
import { isIP, isIPv4 } from 'node:net';

interface Format {
  example: string;
  test(text: string): boolean;
}

const matching = (example: string, pattern: RegExp): Format => ({ example, test: (text) => pattern.test(text) });
const uuid = (version: string, variant: string): RegExp =>
  new RegExp(`^[\\da-f]{8}-?[\\da-f]{4}-?${version}[\\da-f]{3}-?${variant}[\\da-f]{3}-?[\\da-f]{12}$`, 'i');

function isDate(text: string): boolean {
  return /^\d{4}-\d\d-\d\d$/.test(text) && (new Date(text).toJSON() as string | null)?.startsWith(text) === true;
}

function isDateTime(text: string): boolean {
  const [date = '', time = ''] = text.toLowerCase().split('t');
  return isDate(date) && /^([01]\d|2[0-3]):[0-5]\d:[0-5]\d(.\d+)?(z|[+-]\d\d:\d\d)$/.test(time);
}

function isCidr(text: string): boolean {
  const [, address = '', bits] = /^(.*)\/(\d+)$/.exec(text) ?? [];
  return isIP(address) !== 0 && Number(bits) <= (isIPv4(address) ? 32 : 128);
}

/** The formats that the server checks, by name without dashes. Check digits are not modelled. */
const FORMATS = new Map<string, Format>(
  Object.entries({
    bsonobjectid: matching('0123456789abcdef01234567', /^[\da-f]{24}$/i),
    byte: matching('YQ==', /^(?:[a-z\d+/]{4})*(?:[a-z\d+/]{2}==|[a-z\d+/]{3}=|[a-z\d+/]{4})$/i),
    cidr: { example: '10.0.0.0/8', test: isCidr },
    creditcard: matching('4111111111111111', /^(\d[ -]?){13,16}$/),
    date: { example: '2020-01-01', test: isDate },
    datetime: { example: '2020-01-01T00:00:00Z', test: isDateTime },
    duration: matching(
      '1s',
      /^[-+]?0$|\d\s*(ns|us|µs|ms|s|m|h|hr|d|w|wk|(nano|micro|milli|sec|min|hour|day|week)[a-z]*)(?![a-z])/i,
    ),
    email: matching('a@example.com', /^[^\s@<>]+@[^\s@<>]+$|<[^\s@<>]+@[^\s@<>]+>$/),
    hexcolor: matching('#ffffff', /^#?([\da-f]{3}|[\da-f]{6})$/i),
    hostname: matching(
      'example.com',
      /^(?=.{1,255}$)([a-z\d]-?[a-z\d]{0,62}|([a-z\d]([a-z\d-]{0,61}[a-z\d])?\.)+[a-z]{2,63})$/i,
    ),
    ipv4: { example: '10.0.0.1', test: (text: string) => isIP(text) !== 0 && text.includes('.') },
    ipv6: { example: '::1', test: (text: string) => isIP(text) !== 0 && text.includes(':') },
    isbn: matching('0321751043', /^([\s-]*\d){9}([\s-]*[\dX]|([\s-]*\d){4})$/),
    isbn10: matching('0321751043', /^([\s-]*\d){9}[\s-]*[\dX]$/),
    isbn13: matching('9780321751041', /^([\s-]*\d){13}$/),
    mac: matching(
      '00:00:5e:00:53:01',
      /^([\da-f]{2}[:-]){5}(([\da-f]{2}[:-]){2})?[\da-f]{2}$|^([\da-f]{4}\.){2,3}[\da-f]{4}$/i,
    ),
    password: matching('a', /^/),
    rgbcolor: matching('rgb(0,0,0)', /^rgb\((\s*\d{1,3}\s*,){2}\s*\d{1,3}\s*\)$/),
    ssn: matching('111-22-3333', /^\d{3}[- ]\d\d[- ]\d{4}$/),
    uri: matching('https://example.com', /^(\/|[a-z][a-z\d+.-]*:|\*$)/i),
    uuid: matching('123e4567-e89b-12d3-a456-426614174000', uuid('[\\da-f]', '[\\da-f]')),
    uuid3: matching('123e4567-e89b-32d3-a456-426614174000', uuid('3', '[\\da-f]')),
    uuid4: matching('123e4567-e89b-42d3-a456-426614174000', uuid('4', '[89ab]')),
    uuid5: matching('123e4567-e89b-52d3-a456-426614174000', uuid('5', '[89ab]')),
  }),
);

/** Undefined for a format that the server ignores, such as `int32`. */
export function checkedFormat(name: string | undefined): Format | undefined {
  return name === undefined ? undefined : FORMATS.get(name.replaceAll('-', ''));
}
