// Mirrors apiextensions-apiserver: pkg/apis/apiextensions/{v1,v1beta1}/defaults.go and conversion.go.
import once from 'lodash/once.js';
import { oldFieldsIn } from '../../../transforms/plain/field-map.js';
import { listAt, objectAt, stringAt, withValueAt, type Json, type JsonObject, type Path } from '../../json.js';
import type { Conversion, Crd, Version } from '../definition.js';
import { collectProblems, type Complain, type Problem } from '../schema/problems.js';
import type { Schema } from '../schema/schema.js';
import { checkParts, checkShape, type CrdShape, type Dialect } from './crd-shape.js';
import { decodeSchema } from './decode-schema.js';

export interface Decoded {
  /** Undefined where the shape is wrong. */
  crd: Crd | undefined;
  problems: Problem[];
  /** What may be a problem, where the model cannot tell. */
  doubts?: Problem[];
}

type Spec = CrdShape['spec'];

export function decodeCrd(json: JsonObject, dialect: Dialect): Decoded {
  const [problems, complain] = collectProblems();
  const shape = checkShape(dialect === 'v1' ? withoutOldFields(json, complain) : json, complain);
  if (!shape) return { crd: undefined, problems };
  const { spec } = shape;
  const { plural, kind, singular, listKind, shortNames, categories } = spec.names;
  const crd: Crd = {
    json,
    bytes: once(() => Buffer.byteLength(JSON.stringify(json))),
    name: shape.metadata.name,
    group: spec.group,
    names: {
      plural,
      kind,
      singular: singular || kind.toLowerCase(),
      listKind: listKind || `${kind}List`,
      shortNames: shortNames ?? [],
      categories: categories ?? [],
    },
    scope: spec.scope || (dialect === 'v1' ? '' : 'Namespaced'),
    keepsUnknownFields: spec.preserveUnknownFields ?? dialect !== 'v1',
    versions: decodeVersions(spec, dialect, complain),
    conversion: decodeConversion(spec.conversion, dialect),
  };
  return { crd: problems.some((problem) => problem.kind === 'shape') ? undefined : crd, problems };
}

/** The v1 decoder drops these keys without looking at their values. */
function withoutOldFields(json: JsonObject, complain: Complain): JsonObject {
  let rest: Json = json;
  for (const at of oldFieldsIn(json)) {
    complain(at, 'is a v1beta1 field that v1 does not have', 'unknown-key');
    rest = withValueAt(rest, at, undefined);
  }
  return objectAt(rest);
}

function decodeVersions(spec: Spec, dialect: Dialect, complain: Complain): Version[] {
  const decode = (written: unknown, owner: Path): Schema | undefined =>
    written === undefined || written === null
      ? undefined
      : decodeSchema(written as Json, [...owner, 'openAPIV3Schema'], dialect === 'v1beta1', complain);
  const sharedSchema = decode(spec.validation?.openAPIV3Schema, ['spec', 'validation']);
  const implied: Spec['versions'] = spec.version ? [{ name: spec.version, served: true, storage: true }] : [];

  return (spec.versions?.length ? spec.versions : implied).map((version, index) => {
    const at = ['spec', 'versions', index];
    const subresources = version.subresources ?? spec.subresources;
    const scale = subresources?.scale;
    const columns = (version.additionalPrinterColumns?.length ? version : spec).additionalPrinterColumns ?? [];
    const selectable = dialect === 'v1beta1' ? undefined : (version.selectableFields as Json | undefined);
    checkParts('selectableFields', selectable, [...at, 'selectableFields'], complain);
    return {
      at,
      name: version.name,
      served: version.served ?? false,
      storage: version.storage ?? false,
      deprecated: version.deprecated ?? false,
      deprecationWarning: version.deprecationWarning ?? undefined,
      schema: decode(version.schema?.openAPIV3Schema, [...at, 'schema']) ?? sharedSchema,
      hasStatus: Boolean(subresources?.status),
      scale: scale
        ? {
            specReplicasPath: scale.specReplicasPath ?? '',
            statusReplicasPath: scale.statusReplicasPath ?? '',
            labelSelectorPath: scale.labelSelectorPath ?? '',
          }
        : undefined,
      columns: columns.map((column, position) => ({
        at: [...at, 'additionalPrinterColumns', position],
        name: column.name ?? '',
        type: column.type ?? '',
        format: column.format ?? '',
        description: column.description ?? '',
        priority: column.priority ?? 0,
        // The old API server rejected a column with only jsonPath, which can mean just one thing.
        jsonPath: column.JSONPath ?? column.jsonPath ?? '',
      })),
      selectableFields: listAt(selectable).map((field) => stringAt(field, 'jsonPath')),
    };
  });
}

function decodeConversion(conversion: Spec['conversion'], dialect: Dialect): Conversion {
  const strategy = conversion ? (conversion.strategy ?? '') : 'None';
  const config = byDialect(dialect, conversion?.webhookClientConfig, conversion?.webhook?.clientConfig);
  const listed =
    byDialect(dialect, conversion?.conversionReviewVersions, conversion?.webhook?.conversionReviewVersions) ?? [];
  const service = config?.service;
  return {
    strategy,
    url: config?.url ?? undefined,
    caBundle: config?.caBundle || undefined,
    service: service
      ? {
          namespace: service.namespace ?? '',
          name: service.name ?? '',
          path: service.path ?? undefined,
          port: service.port ?? 443,
        }
      : undefined,
    reviewVersions: listed.length === 0 && strategy === 'Webhook' && dialect !== 'v1' ? ['v1beta1'] : listed,
  };
}

function byDialect<Value>(dialect: Dialect, beta: Value, current: Value): Value {
  return dialect === 'v1beta1' ? beta : (beta ?? current);
}
