import { current, INT_OR_STRING, withSpec, XP } from './crds.js';

const object = { type: 'object' };
const text = { type: 'string' };
const ofSpec = (schema) => current(withSpec(schema));
const list = (listType, items, more) => ofSpec({ type: 'array', 'x-kubernetes-list-type': listType, items, ...more });
const webhook = (settings) =>
  current(
    object,
    {},
    {
      conversion: {
        strategy: 'Webhook',
        webhook: { conversionReviewVersions: ['v1'], clientConfig: { url: 'https://127.0.0.1:1/' }, ...settings },
      },
    },
  );
const scale = { specReplicasPath: '.spec.n', statusReplicasPath: '.status.n' };

/** v1 CRDs, each with why a current server refuses it, or with nothing. The cluster suite checks them on one. */
export const ADMISSION_CASES = [
  [current(object, { subresources: { status: {}, scale } })],
  [current(XP)],
  [webhook({})],
  [ofSpec({ ...INT_OR_STRING, anyOf: [{ type: 'integer' }, text] })],
  [ofSpec({ ...object, anyOf: [{ properties: { a: { minimum: 1 } } }] })],
  [ofSpec({ ...text, pattern: '(?i)^[[:alpha:]]\\pL\\z', default: 'ab' })],
  [{ ...current(object), metadata: { name: 'other.example.com' } }, /the plural and the group/],
  [current(object, {}, { group: 'nodot' }), /at least one dot/],
  [current(object, {}, { group: 'a.k8s.io' }), /unapproved/],
  [current(object, {}, { scope: undefined }), /Namespaced or Cluster/],
  [current(object, {}, { preserveUnknownFields: true }), /cannot be true/],
  [current(object, {}, { version: 'v1' }), /v1beta1 field/],
  [current(object, {}, { names: { kind: 'Widget', plural: 'widgets', shortNames: ['W'] } }), /DNS label/],
  [current(object, { storage: false }), /one storage version/],
  [current(object, { schema: undefined }), /required/],
  [current(object, { deprecationWarning: 'Old.' }), /deprecated version/],
  [current(object, { subresources: { scale: { ...scale, specReplicasPath: '.status.n' } } }), /under \.spec/],
  [current(object, { additionalPrinterColumns: [{ name: 'A', type: 'text', jsonPath: '.a' }] }), /one of boolean/],
  [current(object, { additionalPrinterColumns: [{ name: 'A', type: 'string', jsonPath: 'a' }] }), /starts with a dot/],
  [current({ ...object, anyOf: [{ required: ['a'] }] }, { subresources: { status: {} } }), /status subresource/],
  [current({ properties: { a: text } }), /object at the root/],
  [current({ ...object, additionalProperties: text }), /at the root/],
  [current({ ...object, anyOf: [{ properties: { a: { minimum: 1 } } }] }), /outside the junctor/],
  [current({ ...object, properties: { metadata: { ...object, description: 'Mine.' } } }), /name and generateName/],
  [current({ ...object, properties: { kind: object } }), /type string/],
  [webhook({ conversionReviewVersions: undefined }), /v1 or v1beta1/],
  [webhook({ clientConfig: {} }), /url and service/],
  [ofSpec({}), /must have a type/],
  [ofSpec({ type: 'array' }), /items/],
  [ofSpec({ type: 'bool' }), /one of array/],
  [ofSpec({ ...text, pattern: '(?=a)' }), /RE2/],
  [ofSpec({ ...text, maxlength: 1 }), /no keyword/],
  [ofSpec({ ...text, default: 1 }), /type string/],
  [ofSpec({ ...object, default: { a: 1 } }), /undeclared/],
  [ofSpec({ ...object, required: true }), /list of strings/],
  [ofSpec({ ...object, properties: { a: text }, additionalProperties: false }), /beside properties/],
  [ofSpec({ ...INT_OR_STRING, ...XP }), /int-or-string/],
  [ofSpec({ ...INT_OR_STRING, anyOf: [text, { type: 'integer' }] }), /not allowed inside/],
  [ofSpec({ ...object, not: { properties: { metadata: {} } } }), /not allowed inside/],
  [ofSpec({ type: 'array', items: text, uniqueItems: true }), /list-type: set/],
  [list('set', { ...text, nullable: true }), /nullable/],
  [list('set', object), /atomic/],
  [
    list('map', { ...object, properties: { a: text } }, { 'x-kubernetes-list-map-keys': ['a'] }),
    /required or have a default/,
  ],
];

export const REFUSED = Symbol('refused');

/** A schema for `.spec` in v1, a value, and what is stored of it. The cluster suite checks them on a server. */
export const OBJECT_CASES = [
  [
    { ...object, ...XP, properties: { a: object } },
    { a: { b: 1 }, c: { d: 1 } },
    { a: {}, c: { d: 1 } },
  ],
  [{ ...object, ...XP, additionalProperties: true }, { a: { b: 1 } }, { a: {} }],
  [
    { type: 'array', ...XP, items: { ...object, properties: { a: object } } },
    [{ a: { b: 1 }, c: 1 }],
    [{ a: {}, c: 1 }],
  ],
  [
    { ...object, properties: { a: text, b: { ...text, nullable: true }, c: XP } },
    { a: null, b: null, c: null },
    { b: null },
  ],
  [{ ...object, required: ['a'], properties: { a: XP } }, { a: null }, REFUSED],
  [
    { ...object, properties: { a: { ...text, default: 'x' }, b: { ...text, default: 'y' } } },
    { a: null },
    { a: 'x', b: 'y' },
  ],
  [{ type: 'array', items: text }, [null], REFUSED],
  [{ ...XP, nullable: true, not: {} }, null, null],
  [{ ...text, nullable: true, enum: ['a'] }, null, REFUSED],
  [{ ...XP, enum: [1] }, 1.5, 1.5],
  [INT_OR_STRING, 0.5, REFUSED],
  [{ type: 'integer', format: 'int32' }, 2 ** 40, 2 ** 40],
  [{ type: 'integer', minimum: 0.5 }, 0, 0],
  [{ ...XP, format: 'ipv4' }, 1, REFUSED],
  [{ ...text, maxLength: 1 }, '😀', '😀'],
  [{ ...text, pattern: '^a$' }, 'a\n', REFUSED],
  [{ ...text, format: 'date-time' }, '2020-02-30T00:00:00Z', REFUSED],
  [{ type: 'array', items: text, 'x-kubernetes-list-type': 'set' }, ['a', 'a'], REFUSED],
  [{ ...object, ...XP, 'x-kubernetes-embedded-resource': true }, { kind: 'Pod' }, REFUSED],
];
