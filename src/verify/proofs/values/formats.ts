// What is known of the formats that the API server checks, by name without dashes. A format that is not here may be any
// set of strings.

const uuid = (version: string, variant: string): string =>
  `^[0-9a-fA-F]{8}-?[0-9a-fA-F]{4}-?${version}[0-9a-fA-F]{3}-?${variant}[0-9a-fA-F]{3}-?[0-9a-fA-F]{12}$`;

/** A pattern that matches just the strings of the format. */
export const SAME_AS = new Map(
  Object.entries({
    bsonobjectid: '^[0-9a-fA-F]{24}$',
    hexcolor: '^#?([0-9a-fA-F]{3}|[0-9a-fA-F]{6})$',
    password: '',
    ssn: '^[0-9]{3}[- ][0-9]{2}[- ][0-9]{4}$',
    uuid: uuid('[0-9a-fA-F]', '[0-9a-fA-F]'),
    uuid3: uuid('3', '[0-9a-fA-F]'),
    uuid4: uuid('4', '[89abAB]'),
    uuid5: uuid('5', '[89abAB]'),
  }),
);

/** A pattern that matches all strings of the format, and others too. */
export const WITHIN = new Map(
  Object.entries({
    byte: '^[0-9a-zA-Z+/=]+$',
    cidr: '^[0-9a-fA-F:.]{2,}/[0-9]+$',
    date: '^[0-9]{4}-[0-9]{2}-[0-9]{2}$',
    datetime: '(?s)^[0-9]{4}-[0-9]{2}-[0-9]{2}[tT].{9,}$',
    duration: '[0-9]',
    email: '(?s).@.',
    hostname: '(?s)^.{1,255}$',
    ipv4: '^[0-9a-fA-F:.]{7,}$',
    ipv6: '^[0-9a-fA-F:.]{2,}$',
    mac: '^[-0-9a-fA-F:.]{14,59}$',
    uri: '[*/:]',
  }),
);

/** A format that takes just what one of some others takes. */
export const ANY_OF = new Map([['isbn', ['isbn10', 'isbn13']]]);
