import { handle } from '../../../src/kubernetes/objects/handle.ts';
import { CURRENT_SERVER } from '../../../src/kubernetes/server.ts';
import { valueFor, varied } from './values.js';

const SLIPS = 4;
const VERBS = ['get', 'update', 'update', 'update', 'patch', 'patch', 'rewrite', 'apply', 'status', 'scale'];
const METADATA = [
  { labels: { a: 'b' }, z: 1 },
  { labels: { a: 'b c' } },
  { annotations: { 'a/b/c': '' } },
  { finalizers: 'a' },
];

/**
 * Requests for one object, in the shapes that `crd` declares. They have no apiVersion, kind or name. `rewrite` reads
 * the object and writes it back. `isGood` may pick the first body.
 */
export function historyFor(dice, crd, length, isGood = () => true) {
  const served = crd.spec.versions.filter((version) => version.served);
  const draw = () => {
    const { name, schema } = dice.pick(...served);
    return {
      verb: dice.chance(85) ? 'create' : 'apply',
      version: name,
      body: valueFor(dice, schema.openAPIV3Schema, SLIPS),
    };
  };
  let first = draw();
  for (let tries = 0; tries < 30 && !(isObject(first.body) && isGood(first)); tries++) first = draw();

  const next = () => {
    const { name: version, schema } = dice.pick(...served);
    const verb = dice.pick(...VERBS);
    if (verb === 'get' || verb === 'rewrite') return { verb, version };
    if (verb === 'scale') return { verb, version, body: { spec: { replicas: dice.below(5) } } };
    const body = dice.chance(25) ? first.body : varied(dice, schema.openAPIV3Schema, first.body, SLIPS);
    const metadata = dice.chance(4) && { metadata: dice.pick(...METADATA) };
    if (!isObject(body)) return { verb, version, body: {} };
    return {
      verb,
      version,
      body: { ...(verb === 'patch' && dice.chance(70) ? onePathOf(dice, body) : body), ...metadata },
    };
  };
  return [isObject(first.body) ? first : { ...first, body: {} }, ...dice.times(length - 1, length - 1, next)];
}

const isObject = (value) => typeof value === 'object' && value !== null && !Array.isArray(value);

function onePathOf(dice, value) {
  const key = isObject(value) ? dice.pick(...Object.keys(value)) : undefined;
  return key === undefined ? value : { [key]: onePathOf(dice, value[key]) };
}

export function wholeBody({ spec }, { verb, version, body }, name) {
  if (verb === 'patch' || verb === 'scale') return body;
  return {
    ...body,
    apiVersion: `${spec.group}/${version}`,
    kind: spec.names.kind,
    metadata: { name, ...body?.metadata },
  };
}

/** What is compared of an answer: its content and its labels. */
export function answerOf(verb, object) {
  if (!object) return 'refused';
  const { apiVersion: _apiVersion, kind: _kind, metadata, ...content } = object;
  return verb === 'scale' ? {} : { ...content, ...(metadata.labels && { labels: metadata.labels }) };
}

/** One object in the model. `send` takes the decoded CRD, and gives undefined where the model cannot tell. */
export function modelledObject(server = CURRENT_SERVER) {
  let stored;
  const send = (crd, step) => {
    const { verb, version } = step;
    if (verb === 'rewrite') {
      const { object } = handle(server, crd, stored, { verb: 'get', version });
      return object ? send(crd, { verb: 'update', version, body: object }) : 'refused';
    }
    const response = handle(server, crd, stored, { verb, version, body: wholeBody(crd.json, step, 'a') });
    stored = response.stored ?? stored;
    return response.undecided?.length > 0 ? undefined : answerOf(verb, response.object);
  };
  return send;
}

/** Whether a request that worked is rejected, or its answer lacks or changes something. */
export function breaks(was, is) {
  const loses = (a, b) =>
    a && b && typeof a === 'object' && typeof b === 'object' && Array.isArray(a) === Array.isArray(b)
      ? Object.keys(a).some((key) => loses(a[key], b[key]))
      : a !== b;
  return was !== 'refused' && loses(was, is);
}

/** A body without the fields that only `after` declares, since no client is taken to send those. */
function withoutNewNames(value, before, after) {
  if (Array.isArray(value)) return value.map((item) => withoutNewNames(item, before?.items, after?.items));
  if (!isObject(value)) return value;
  const below = (schema, key) => schema?.properties?.[key] ?? schema?.additionalProperties;
  const entries = Object.entries(value).filter(([key]) => below(before, key) || !below(after, key));
  return Object.fromEntries(
    entries.map(([key, inner]) => [key, withoutNewNames(inner, below(before, key), below(after, key))]),
  );
}

/**
 * What the clients of the first CRD do to one object, before the upgrade and after. Later it is also written back
 * through each version that only the second serves, and read again.
 */
export function upgradeHistory(dice, crds, isGood) {
  const schemasOf = (name) =>
    crds.map(({ spec }) => spec.versions.find((each) => each.name === name).schema.openAPIV3Schema);
  const steps = historyFor(dice, crds[0], 9, isGood).map((step) =>
    step.body && step.verb !== 'scale'
      ? { ...step, body: withoutNewNames(step.body, ...schemasOf(step.version)) }
      : step,
  );
  const [old, now] = crds.map(({ spec }) => spec.versions.filter(({ served }) => served).map(({ name }) => name));
  const throughNew = now
    .filter((name) => !old.includes(name))
    .map((version) => ({ verb: 'rewrite', version, isNew: true }));
  const reads = old.map((version) => ({ verb: 'get', version }));
  const upgradeAt = dice.pick(0, 1, 1, 2, 3);
  return [steps.slice(0, upgradeAt), [...reads, ...steps.slice(upgradeAt), ...throughNew, ...reads]];
}
