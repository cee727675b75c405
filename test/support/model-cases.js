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
const ruled = (schema, rule, more) => ({ ...schema, 'x-kubernetes-validations': [{ rule, ...more }] });
const selecting = (...paths) =>
  current(
    { ...object, properties: { a: text, b: object } },
    { selectableFields: paths.map((jsonPath) => ({ jsonPath })) },
  );
const withMetadata = (more) => ({ ...current(object), metadata: { ...current(object).metadata, ...more } });
const service = (path) => webhook({ clientConfig: { service: { namespace: 'a', name: 'b', path } } });
const onPort = (port) => webhook({ clientConfig: { service: { namespace: 'a', name: 'b', port } } });
const controller = (name) => ({ apiVersion: 'v1', kind: 'Pod', name, uid: name, controller: true });
const embedded = { ...object, ...XP, 'x-kubernetes-embedded-resource': true };
const UNIQUE = 'self.all(a, self.exists_one(b, a == b))';
const scale = { specReplicasPath: '.spec.n', statusReplicasPath: '.status.n' };

/** v1 CRDs, each with why a current API server rejects it, or with nothing. The cluster suite checks them on one. */
export const ADMISSION_CASES = [
  [current(object, { subresources: { status: {}, scale } })],
  [current(XP)],
  [webhook({})],
  [ofSpec({ ...INT_OR_STRING, anyOf: [{ type: 'integer' }, text] })],
  [ofSpec({ ...object, anyOf: [{ properties: { a: { minimum: 1 } } }] })],
  [ofSpec({ ...text, pattern: '(?i)^[[:alpha:]]\\pL\\z', default: 'ab' })],
  [ofSpec({ ...text, pattern: '^(?P<n>\\p{Letter})|(?P<n>\\p{ASCII})$' })],
  [ofSpec({ ...object, additionalProperties: { ...text, default: 1 } })],
  [ofSpec({ ...INT_OR_STRING, anyOf: [{ type: 'integer', example: 1 }, text] })],
  [ofSpec({ ...object, required: [null], anyOf: [{ additionalProperties: false }] })],
  [ofSpec(ruled({ type: 'array', maxItems: 100, items: { ...text, maxLength: 40 } }, UNIQUE))],
  [selecting('.a')],
  [service('/a.b/c/')],
  [webhook({ clientConfig: { url: 'HTTPS://127.0.0.1:1/' } })],
  [ofSpec(ruled({ type: 'array', items: text }, UNIQUE)), /estimated cost/],
  [ofSpec({ type: 'array', items: ruled(text, 'self.matches("^a+$")') }), /estimated cost/],
  [ofSpec({ type: 'array', maxItems: 1, items: ruled(text, 'self == oldSelf') }), /oldSelf below a list/],
  [ofSpec(ruled(text, 'true', { optionalOldSelf: false })), /does not use oldSelf/],
  [ofSpec(ruled(text, ' ')), /required/],
  [ofSpec(ruled(text, 'true', { message: 'a\nb' })), /line break/],
  [ofSpec(ruled(text, 'true ||\nfalse')), /several lines/],
  [ofSpec(ruled(text, 'true', { messageExpression: '1' })), /evaluate to a string/],
  [ofSpec(ruled(text, 'true', { reason: 'Because' })), /FieldValueInvalid/],
  [ofSpec(ruled(object, 'true', { fieldPath: '.a' })), /declared field/],
  [ofSpec(ruled(text, 'true', { mesage: 'a' })), /no field/],
  [ofSpec(ruled(XP, 'true')), /no type/],
  [ofSpec(ruled({ ...text, default: 'a' }, 'self != "a"')), /must meet the rule/],
  [ofSpec({ ...text, 'x-kubernetes-validations': ['true'] }), /type object/],
  [selecting('.b'), /declared string/],
  [selecting('.c'), /declared string/],
  [selecting('.a', '.a'), /twice/],
  [withMetadata({ clusterName: '' }), /no field/],
  [withMetadata({ labels: { a: 'b c' } }), /at most 63/],
  [withMetadata({ annotations: { 'a/': 'b' } }), /have a key/],
  [service('/Convert'), /between its slashes/],
  [onPort(1)],
  [ofSpec(ruled({ ...object, properties: { a: text } }, 'true', { fieldPath: '.a' }))],
  [current(object, { additionalPrinterColumns: [{ type: 'string', jsonPath: '.a' }] }), /required/],
  [ofSpec({ ...INT_OR_STRING, not: { anyOf: [{ type: 'integer' }, text] } }), /not allowed inside/],
  [ofSpec({ ...INT_OR_STRING, allOf: [{ allOf: [{ anyOf: [{ type: 'integer' }, text] }] }] }), /not allowed inside/],
  [list('bag', text), /atomic, set or map/],
  [ofSpec({ ...text, 'x-kubernetes-list-type': 'atomic' }), /only as an array/],
  [list('map', { ...object, properties: { a: text }, required: ['a'] }), /together/],
  [ofSpec({ type: 'array', items: [text] }), /not a list/],
  [ofSpec({ ...text, format: 1 }), /not integer/],
  [
    current({ ...object, properties: { metadata: { ...object, properties: { name: text, labels: object } } } }),
    /name and generateName/,
  ],
  [withMetadata({ annotations: { a: 'a'.repeat(256 * 1024) } }), /256 KiB/],
  [current(ruled({ ...object, properties: { kind: text, metadata: object } }, 'self.metadata.name != ""'))],
  [onPort(65_535)],
  [onPort(0), /between 1 and/],
  [onPort(65_536), /between 1 and/],
  [withMetadata({ ownerReferences: [controller('a')] })],
  [withMetadata({ ownerReferences: [controller('a'), controller('b')] }), /one controller/],
  [webhook({ conversionReviewVersions: ['v1', 'V2'] }), /DNS label/],
  [current(object, { deprecated: true, deprecationWarning: 'a\u00A0b' }), /printable/],
  [
    current(object, { additionalPrinterColumns: [{ name: 'A', type: 'string', jsonPath: '.a', priority: 2 ** 31 }] }),
    /32 bits/,
  ],
  [current({ ...object, enum: [] }, { subresources: { status: {} } }), /status subresource/],
  [current({ ...object, properties: { kind: { ...text, default: 'A' } } }), /metadata of a resource/],
  [
    current({ ...object, properties: { metadata: { ...object, additionalProperties: false } } }),
    /name and generateName/,
  ],
  [ofSpec({ ...embedded, default: { apiVersion: 'a/b/c', kind: 'A' } }), /valid apiVersion/],
  [
    ofSpec({ ...embedded, properties: { metadata: { ...object, properties: { a: embedded } } } }),
    /inside the metadata/,
  ],
  [ofSpec({ ...text, anyOf: [{ default: '' }] }), /not allowed inside/],
  [ofSpec({ ...object, dependencies: {} }), /not supported/],
  [ofSpec({ ...object, externalDocs: { title: 'a' } }), /no field/],
  [ofSpec({ ...text, description: 'a'.repeat(3 * 2 ** 20) }), /3 MiB/],
  [list('', text), /not be empty/],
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

/** A schema for `.spec` in v1, a value, and what is stored of it. The cluster suite checks them on the API server. */
export const OBJECT_CASES = [
  [{ ...text, format: 'isbn10' }, '0321751043', '0321751043'],
  [{ ...text, format: 'isbn10' }, '0321751044', REFUSED],
  [{ ...text, format: 'isbn10' }, '1321751043', REFUSED],
  [
    embedded,
    { apiVersion: 'v1', kind: 'A', metadata: { name: 'a', b: 1 } },
    { apiVersion: 'v1', kind: 'A', metadata: { name: 'a' } },
  ],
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
  [{ type: 'integer', maximum: 2 ** 63 }, 1, REFUSED],
  [{ type: 'integer' }, 1e20, REFUSED],
  [{ type: 'number', multipleOf: 0.01 }, 19.99, REFUSED],
  [{ type: 'number', multipleOf: 0.01 }, 0.07, 0.07],
  [{ ...text, format: 'cidr' }, '010.0.0.0/8', '010.0.0.0/8'],
  [{ ...text, format: 'ipv6' }, 'fe80::1%eth0', REFUSED],
  [{ ...text, format: 'hostname' }, 'köln.example', 'köln.example'],
  [{ ...text, format: 'email' }, '"x y"@example.com', '"x y"@example.com'],
  [{ ...text, format: 'email' }, 'x..y@example.com', REFUSED],
  [{ ...text, format: 'uri' }, 'https://{name}/', REFUSED],
  [{ ...text, format: 'rgbcolor' }, 'rgb(0,300,0)', REFUSED],
  [{ ...text, format: 'isbn10' }, '0321751044', REFUSED],
  [{ ...XP, format: 'ipv4' }, 1, REFUSED],
  [{ ...text, maxLength: 1 }, '😀', '😀'],
  [{ ...text, pattern: '^a$' }, 'a\n', REFUSED],
  [{ ...text, format: 'date-time' }, '2020-02-30T00:00:00Z', REFUSED],
  [{ type: 'array', items: text, 'x-kubernetes-list-type': 'set' }, ['a', 'a'], REFUSED],
  [{ ...object, ...XP, 'x-kubernetes-embedded-resource': true }, { kind: 'Pod' }, REFUSED],
];
