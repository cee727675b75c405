import omit from 'lodash/omit.js';
import {
  canonicalJson,
  isObject,
  objectAt,
  valueAt,
  withValueAt,
  type Json,
  type JsonObject,
  type Path,
} from '../../json.js';
import type { Crd, Version } from '../../kubernetes/definition.js';
import type { Response } from '../../kubernetes/objects/handle.js';
import { RESOURCE_FIELDS } from '../../kubernetes/schema/prune.js';
import { schemaFor } from '../../kubernetes/schema/schema.js';
import type { Violation } from '../../kubernetes/schema/validate-value.js';
import { CURRENT_SERVER, nearestIn, type Releases, type Server } from '../../kubernetes/server.js';
import type { Budget } from '../budget.js';
import type { Step, Counterexample } from '../changes.js';
import type { CrdVersion } from '../fields/field.js';
import { mapPair, type Pair } from '../pair.js';
import { earlier, replay, run, storing, waysToWrite } from './histories.js';
import { Instances } from './instances.js';
import { LONGEST_REMEMBERED, Objects } from './objects.js';
import { describeOutcomes, type Shows } from './outcomes.js';

/** A value of a field, and for an update the stored one that it replaces. */
export interface Candidate {
  value: Json;
  old?: Json;
}

/** What to try, and what the two CRDs must do to it. */
export interface Search {
  path: Path;
  candidates: Iterable<Candidate>;
  shows: Shows;
  /** The minor release to ask, if it is among those that are judged by. */
  release?: number;
  /** Picks the violation that it is about. */
  isMeant?: (violation: Violation) => boolean;
  /** `apply` has it applied, and `stored` has another version write it first. With `through`, that version writes it back.
   * With `after`, that version creates it before it is applied.
   */
  way?: 'apply' | 'stored' | { through: Version } | { after: Version };
}

export type SearchResult = Counterexample | 'not-found' | 'not-served';

interface History {
  witness: JsonObject;
  stored?: JsonObject;
  steps: Step[];
}

const MOST_EDITS = 12;

/** Finds the requests that show a difference, by asking the model of the API server. */
export class Counterexamples {
  readonly objects: Objects;
  private readonly crds: Pair<Crd>;
  private readonly server: Server;
  private readonly replayed = new Map<string, Pair<Response>>();

  constructor(
    private readonly sides: Pair<CrdVersion>,
    private readonly releases: Releases,
    budget: Budget,
  ) {
    this.server = nearestIn(releases, CURRENT_SERVER.minor);
    this.objects = new Objects(sides, new Instances(budget));
    this.crds = mapPair(sides, ({ crd }) => crd);
  }

  find({ path, candidates, shows, isMeant, way, release }: Search): SearchResult {
    const server = release === undefined ? this.server : nearestIn(this.releases, release);
    // Stored objects are still read through the schema of a version that is not served, but none can be sent.
    if (!this.sides.every(({ version }) => version.served)) return 'not-served';
    for (const candidate of candidates) {
      const histories =
        way === 'stored' ? this.fromOtherVersions(path, candidate.value) : this.historiesOf(path, candidate, way);
      for (const { witness, stored, steps } of histories) {
        const responses = this.replay(server, steps);
        if (!shows(responses) || !this.isPrepared(steps)) continue;
        const isCreate = steps.length === 1 && steps[0]?.verb === 'create';
        return {
          witness,
          ...(stored && { stored }),
          ...(!isCreate && { requests: steps }),
          outcome: describeOutcomes(witness, responses, isMeant),
        };
      }
    }
    return 'not-found';
  }

  private replay(server: Server, steps: readonly Step[]): Pair<Response> {
    const key = canonicalJson([server.minor, steps]);
    const responses = this.replayed.get(key) ?? replay(server, this.crds, steps);
    if (key.length < LONGEST_REMEMBERED) this.replayed.set(key, responses);
    return responses;
  }

  private isPrepared(steps: readonly Step[]): boolean {
    const first = steps.filter(({ beforeUpgrade }) => beforeUpgrade);
    return first.length === 0 || !run(this.server, ...this.crds, first).violations;
  }

  private *historiesOf(
    path: Path,
    { value, old }: Candidate,
    way: Exclude<Search['way'], 'stored'>,
  ): Iterable<History> {
    const { version } = this.sides[0];
    for (const witness of this.objects.holding(path, value)) {
      if (way === 'apply') yield { witness, steps: [{ verb: 'apply', version: version.name, body: witness }] };
      else if (way && 'after' in way) {
        const body = { ...witness, apiVersion: `${this.crds[0].group}/${way.after.name}` };
        yield {
          witness,
          steps: [...earlier(storing(way.after, body)), { verb: 'apply', version: version.name, body: witness }],
        };
      } else if (way) yield { witness, steps: this.writtenBack(witness, way.through) };
      else {
        const stored = old === undefined ? undefined : objectAt(withValueAt(witness, path, old));
        for (const steps of waysToWrite(version, witness, stored)) yield { witness, stored, steps };
      }
    }
  }

  private writtenBack(object: JsonObject, { name, hasStatus }: Version): Step[] {
    const { version } = this.sides[0];
    const first = earlier(storing(version, object));
    const body = run(this.server, ...this.crds, [...first, { verb: 'get', version: name }]).object;
    const verb = hasStatus && object.status !== undefined ? 'status' : 'update';
    return [...first, { verb, version: name, body }, { verb: 'get', version: version.name }];
  }

  /** An update is ratcheted what it leaves as it was, so this one changes something beside the value, or in it. */
  private *fromOtherVersions(path: Path, value: Json): Iterable<History> {
    const { crd, version } = this.sides[0];
    for (const writer of crd.versions.filter((each) => each.served && each !== version)) {
      const side = { crd, version: writer };
      const [stored = {}] = new Objects([side, side], this.objects.instances).holding(path, value);
      const first = earlier(storing(writer, stored));
      const read = run(this.server, crd, crd, [...first, { verb: 'get', version: version.name }]).object;
      for (const witness of read ? [read, ...this.editsOf(read, path).slice(0, MOST_EDITS)] : []) {
        // A patch leaves a field in place that the first CRD does not show to this version.
        const isStatus = version.hasStatus && path[0] === 'status';
        const step = isStatus
          ? ({ verb: 'status', body: witness } as const)
          : ({ verb: 'patch', body: objectAt(omit(witness, RESOURCE_FIELDS)) } as const);
        yield { witness, stored, steps: [...first, { ...step, version: version.name }] };
      }
    }
  }

  private editsOf(object: JsonObject, path: Path): JsonObject[] {
    const holders = path.map((_key, index) => path.slice(0, path.length - index));
    return holders.flatMap((holder) => {
      const schema = holder.reduce(schemaFor, this.sides[0].version.schema);
      if (!isObject(valueAt(object, holder))) return [];
      return [...(schema?.properties ?? [])]
        .slice(0, MOST_EDITS)
        .flatMap(([name, field]) =>
          this.objects.instances
            .several([field], 2)
            .map((other) => objectAt(withValueAt(object, [...holder, name], other))),
        );
    });
  }
}
