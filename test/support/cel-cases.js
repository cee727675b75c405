import { current, INT_OR_STRING, XP } from './crds.js';

// Rules on one schema and one value, by what a current API server makes of them. The cluster suite checks them on one.

const text = { type: 'string', maxLength: 40 };
const listOf = (items, more) => ({ type: 'array', maxItems: 10, items, ...more });
const item = { type: 'object', required: ['name'], properties: { name: text, size: { type: 'integer' } } };

export const SCHEMA = {
  type: 'object',
  properties: {
    s: text,
    absent: text,
    nothing: { ...text, nullable: true },
    n: { type: 'integer' },
    d: { type: 'number' },
    port: INT_OR_STRING,
    wait: { ...text, format: 'duration' },
    when: { ...text, format: 'date-time' },
    day: { ...text, format: 'date' },
    data: { ...text, format: 'byte' },
    'x-y.z/w__v': text,
    namespace: text,
    words: listOf(text),
    set: listOf(text, { 'x-kubernetes-list-type': 'set' }),
    items: listOf(item, { 'x-kubernetes-list-type': 'map', 'x-kubernetes-list-map-keys': ['name'] }),
    labels: { type: 'object', maxProperties: 10, additionalProperties: text },
    inner: item,
    free: XP,
    open: { type: 'object', ...XP },
    pod: { type: 'object', ...XP, 'x-kubernetes-embedded-resource': true },
  },
};

export function withRule(rule) {
  return current({ type: 'object', properties: { spec: { ...SCHEMA, 'x-kubernetes-validations': [{ rule }] } } });
}

export const VALUE = {
  s: 'Héllo 😀 x',
  nothing: null,
  n: 7,
  d: 2,
  port: 80,
  wait: '1h30m',
  when: '2020-02-03T04:05:06Z',
  day: '2020-02-03',
  data: 'YWJj',
  'x-y.z/w__v': 'a',
  namespace: 'a',
  words: ['b', 'a'],
  set: ['b', 'a'],
  items: [{ name: 'a', size: 1 }, { name: 'b' }],
  labels: { a: 'x', constructor: 'y' },
  pod: { apiVersion: 'v1', kind: 'Pod', metadata: { name: 'p' } },
};

const lines = ([raw]) => raw.trim().split('\n');
const rules = (strings) => lines(strings.raw);

export const HOLD = rules`
'%d%% of %s is %x, %.1f'.format([self.n, 'a', 255, 0.26]) == '7% of a is ff, 0.3'
[1.5].filter(x, x > 2.0).sum() + 1.0 == 1.0 && [duration('1s')].filter(x, false).sum() < duration('1s')
b'é' == b'\303\251' && {1u: 2}[1u] == 2 && [7][dyn(0.0)] == 7
timestamp('2020-01-01T00:00:00,5+24:00') < timestamp('2020-01-01T00:00:00Z')
true ? (false ? false : true) : false
'ab'.indexOf('a') == 0 && 'ab'.indexOf('c') == -1 && 'ab'.lastIndexOf('a') == 0
double('1.5') == 1.5 && uint(0.0) == 0u
timestamp('0001-01-01T00:00:01Z') - duration('1s') < self.when
quantity('123456789012345678').isInteger()
'name' in dyn(self.items[0]) && self.items[0] != null && null != self.items[0]
size(self.s) == 9 && self.s.charAt(6) == '😀' && self.s.indexOf('x') == 8 && self.s.substring(1, 2) == 'é'
self.s.upperAscii() == 'HéLLO 😀 X' && self.s.lastIndexOf('l') == 3 && self.s.indexOf('l', 3) == 3
self.s.matches('(?i)^h\\pL[[:lower:]]+ . x\\z') && matches('a', 'a') && !'a\n'.matches('^a$')
'a,b,c'.split(',', 2) == ['a', 'b,c'] && 'ab'.split('') == ['a', 'b'] && ''.split(',') == ['']
'aaa'.replace('a', '$&', 2) == '$&$&a' && 'ab'.replace('', '-') == '-a-b-' && ' a\t'.trim() == 'a'
'a1b22'.findAll('[0-9]*') == ['', '1', '22'] && 'a1b22'.find('[0-9]{2}') == '22' && 'ab'.findAll('.', 1) == ['a']
self.words.join('-') == 'b-a' && strings.quote('a"') == '"a\\""' && r'\d' == '\\d' && """a""" == 'a'
self.n / 2 == 3 && -self.n % 2 == -1 && self.d / 4.0 == 0.5 && self.n > 6.5 && self.n < 8u
type(self.d) == double && type(self.port) == int && self.port != 'http' && self.port > 1 && self.port == 80.0
int('-12') == -12 && int(2.9) == 2 && int(3u) == 3 && string(1.5) == '1.5' && string(self.n) == '7' && bool('true')
self.absent == 'a' || true
!(self.absent == 'a' && false)
self.items.exists(i, i.size == 1) && !self.items.all(i, i.size == 2)
!has(self.nothing) && !has(self.absent) && has(self.items[0].size) && !has(self.items[1].size) && has(self.labels.a)
self.x__dash__y__dot__z__slash__w__underscores__v == self.__namespace__ && self.namespace == 'a'
self.set == ['a', 'b'] && self.words != ['a', 'b'] && self.items[0] != self.items[1]
self.labels['constructor'] == 'y' && 'a' in self.labels && !('toString' in self.labels) && self.labels.all(k, k != '')
{'constructor': 1}['constructor'] == 1 && {1: 'a'}[1] == 'a' && {'a': 'x', 'constructor': 'y'} == self.labels
self.wait == duration('90m') && self.wait > duration('0') && self.wait.getMinutes() == 90 && string(self.wait) == '5400s'
self.when - self.day == duration('4h5m6s') && self.when.getFullYear() == 2020 && self.when < timestamp('2021-01-01T00:00:00Z')
self.data == b'abc' && size(self.data) == 3 && string(self.data) == 'abc' && type(self.wait) == google.protobuf.Duration
self.?absent.orValue('z') == 'z' && !self.?inner.name.hasValue() && self.?s.value() == self.s && !self.labels[?'b'].hasValue()
self.?s.optMap(v, size(v)).value() == 9 && !self.?inner.optFlatMap(v, v.?size).hasValue() && !has(self.?inner.name)
self.?absent.or(self.?namespace).value() == 'a' && !optional.ofNonZeroValue('').hasValue() && self.words.first().value() == 'b'
self.items.filter(i, has(i.size)).map(i, i.name) == ['a'] && self.items.map(i, i.name == 'b', 1).sum() == 1
self.words.all(i, w, i == 0 || w == 'a') && self.labels.exists(k, v, v == 'y') && self.labels.existsOne(k, v, k == 'a')
self.words.transformList(i, w, i > 0, w) == ['a'] && self.labels.transformMap(k, v, size(v))['a'] == 1
self.words.transformMapEntry(i, w, {w: i}) == {'b': 0, 'a': 1}
self.words.all(a, self.words.exists_one(b, a == b)) && self.words.all(a, self.set.all(a, a != ''))
!self.words.isSorted() && self.words.min() == 'a' && [1, 3].max() == 3 && self.words.indexOf('a') == 1 && [1, 1].lastIndexOf(1) == 1
sets.contains(self.words, ['a']) && sets.equivalent(self.words, self.set) && !sets.intersects([1], [2])
self.pod.kind == 'Pod' && self.pod.metadata.name == 'p' && !has(self.pod.metadata.generateName) && self.words + ['c'] == ['b', 'a', 'c']
isURL('/path') && isURL('a:b') && !isURL('example.com') && !isURL('http://a b/') && !isURL('http://a:b/') && !isURL('')
url('HTTPS://u@[::1]:80/a b?k=1&k=2#f').getHostname() == '::1' && url('https://a:80/').getPort() == '80' && url('https://A:80').getHost() == 'A:80'
url('HTTPS://a/a b/é#f').getEscapedPath() == '/a%20b/%C3%A9' && url('HTTPS://a').getScheme() == 'https' && url('/?k=1&k=a+b').getQuery()['k'] == ['1', 'a b']
isIP('::1') && !isIP('01.0.0.1') && !isIP('::ffff:1.2.3.4') && !isIP('fe80::1%a') && ip('1.2.3.4').family() == 4 && !ip.isCanonical('2001:DB8::1')
ip('127.0.0.2').isLoopback() && ip('::').isUnspecified() && ip('ff02::1').isLinkLocalMulticast() && ip('fe80::1').isLinkLocalUnicast() && ip('10.0.0.1').isGlobalUnicast()
isCIDR('10.0.0.1/8') && !isCIDR('10.0.0.0/33') && cidr('10.0.0.1/8').masked() == cidr('10.0.0.0/8') && string(cidr('2001:0db8::/32').ip()) == '2001:db8::'
cidr('10.0.0.0/8').containsIP('10.1.1.1') && !cidr('10.0.0.0/8').containsIP(ip('::1')) && !cidr('10.0.0.0/16').containsCIDR('10.0.0.0/8') && cidr('::/0').prefixLength() == 0
isQuantity('1.5Gi') && isQuantity('1e3') && !isQuantity('1K') && !isQuantity('') && !isQuantity('1 Gi') && quantity('1Ki') == quantity('1024')
quantity('1500m').isGreaterThan(quantity('1')) && quantity('1k').add(1).sub(quantity('2')).asInteger() == 999 && quantity('-1').compareTo(quantity('0')) == -1
!quantity('1000m').isInteger() && !quantity('1.5Gi').isInteger() && quantity('1.5k').isInteger() && quantity('50m').asApproximateFloat() == 0.05 && sign(quantity('-2')) == -1
isSemver('1.2.3-a+b') && !isSemver('v1.2.3') && isSemver('v01.2', true) && semver('1.2.3').minor() == 2 && semver('1.0.0-a').isLessThan(semver('1.0.0'))
!format.dns1123Label().validate('a-1').hasValue() && format.dns1035Label().validate('1a').hasValue() && !format.dns1123SubdomainPrefix().validate('a.b-').hasValue()
!format.qualifiedName().validate('a.b/C_d').hasValue() && format.named('uuid').value().validate('a').hasValue() && !format.named('other').hasValue()
`;

export const FAIL = rules`
dyn(self.words) == dyn(self.s)
{'a': 1} == {'a': 2}
{'a': 1} == {'a': 1, 'b': 2}
optional.of(1) == optional.of(2)
optional.of(1) == optional.none()
'absent' in dyn(self.items[0])
isURL('https://example.com/\u0001')
uint(self.d - 3.0) == 0u
quantity('1234567890123456789').isInteger()
sets.contains(self.words, ['a', 'absent'])
self.absent == 'a'
self.absent == 'a' || false
self.items.all(i, i.size == 1)
self.items.exists_one(i, i.size == 1)
self.words[2] == 'a'
self.labels.b == 'a'
self.n / (self.n - 7) == 0
9223372036854775807 + self.n > 0
int(self.s.substring(9)) == 0
self.port.startsWith('8')
self.s.substring(10) == ''
self.?absent.value() == ''
self.s.matches(self.s + '(')
url(self.s).getHost() == ''
ip(self.s).family() == 4
quantity('1500m').asInteger() == 1
[1].filter(w, false).min() == 1
`;

export const DO_NOT_COMPILE = rules`
'%d'.format([self.s]) == ''
'%s %s'.format([self.s]) == ''
'%s'.format([[self]]) == ''
'%v'.format([1]) == ''
[dyn(1), 'a'].size() > 0
[int, string].size() > 0
self.n < 9223372036854775808
true ? false ? false : true : false
self.words.all(x, x, true)
uint(-1.0) == 0u
bool('maybe')
self.s ==
self.s = 'a'
self.s == 'a
self.missing == 'a'
other == 'a'
self.s == 1
self.n == 1.0
self.n + 1.5 > 0
self.s == null
self.n
self.port
self.s.nothing()
self.s.startsWith(1)
int('') == 0
self.s.matches('(')
self.wait > duration('soon')
has(self)
has(self.missing)
has(self.free)
has(self.open.a)
self.pod.metadata.namespace == ''
self.s.all(c, true)
self.words.all(w, w)
self.words['a'] == ''
self.inner['name'] == ''
self.items.all(i, i.colour == '')
self.inner == self.pod
1 in self.words
[1, 'a'].size() == 2
(self.n > 0 ? 'a' : 1) == 1
self.?s == 'a'
cel.bind(a, 1, a == 1)
math.abs(-1) == 1
base64.encode(b'a') == ''
quantity('1').sign() == 1
`;

/** The API server has them, and the model says that it cannot tell. */
export const NOT_MODELLED = rules`
'%e'.format([1.5]) != ''
[?self.?absent].size() == 0
self.set + ['a'] == self.set
`;
