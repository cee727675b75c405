import type { Json, JsonObject, Path } from '../json.js';
import type { Scale } from '../kubernetes/definition.js';
import type { Request } from '../kubernetes/objects/handle.js';
import type { Violation } from '../kubernetes/schema/validate-value.js';
import type { Direction } from './pair.js';
import type { Sample } from './samples.js';

// A change is a fact about two CRDs: what differs, where, and in which direction. What it means for the user, and
// whether it fails the run, is for policy/ to say.

export type Change = DefinitionChange | FieldChange | SampleChange;

/** An object on which the two CRDs differ, and what each does to it. */
export interface Counterexample {
  witness: JsonObject;
  /** Set where the counterexample shows the difference as an update of this object. */
  stored?: JsonObject;
  /** Set where it takes more than creating the counterexample. */
  requests?: Step[];
  outcome: { before: string; after: string };
}

/** One of the requests for an object. The last one shows the difference. */
export interface Step extends Request {
  /** Set on those that are made while the cluster still has the first CRD. */
  beforeUpgrade?: true;
}

/** A setting that has another value in the second CRD. */
export interface ChangedSetting {
  key: string;
  before: Json | undefined;
  after: Json | undefined;
}

/** A change outside the schemas. `at` is always a place in the second CRD. */
export type DefinitionChange = { about: 'definition'; at: Path; version?: string } & DefinitionDifference;

export type DefinitionDifference =
  | { kind: 'group' | 'scope'; before: string; after: string }
  | { kind: 'name'; setting: ChangedSetting }
  | { kind: 'conversion'; settings: ChangedSetting[]; reachesOldVersions: boolean }
  | { kind: 'update-refused'; setting: Path; reason: string }
  | { kind: 'crd-metadata'; map: 'labels' | 'annotations'; keys: string[] }
  /** `wasStored` is undefined where only the cluster knows whether objects were ever stored in it. */
  | { kind: 'version-removed'; wasServed: boolean; wasStored: boolean | undefined }
  | { kind: 'version-added' | 'versions-reordered' }
  /** A newly served version that kubectl now uses, and what it lacks of the `earlier` one. */
  | { kind: 'preferred-version'; earlier: string; lacking: string[] }
  | { kind: 'deprecation'; how: 'added' | 'removed' | 'reworded' }
  | { kind: 'selectable-fields'; added: string[]; removed: string[] }
  | { kind: 'served' | 'storage' | 'status-subresource'; isOn: boolean }
  | { kind: 'scale-subresource'; before: Scale | undefined; after: Scale | undefined; settings: ChangedSetting[] }
  | { kind: 'column-list'; before: string[]; after: string[] }
  | { kind: 'column'; name: string; settings: ChangedSetting[] };

/** A change in what happens to one field of the objects of one version. */
export type FieldChange = {
  about: 'field';
  at: Path;
  version: string;
  /** Whether both CRDs serve that version. */
  isServed: boolean;
  /** As `.spec.ports[*].name`. Empty for the object itself. */
  field: string;
  /** Left out where no object can show the change. The search is costly, so it runs only when a policy asks. */
  findCounterexample?: () => Counterexample | 'not-found' | 'not-served';
} & FieldDifference;

export type FieldDifference =
  | { kind: 'value'; direction: Direction; example: Json; holdsNull: boolean; check: ChangedCheck }
  | { kind: 'undecided-rule'; direction: Direction; check: ChangedCheck }
  /** A rule of one side that does not follow from the other, whose own such rules are its counterparts. */
  | {
      kind: 'cel-rule';
      direction: Direction;
      rule: string;
      counterparts: string[];
      /** Whether the other side has it too, and only what it reads has changed. */
      isKept: boolean;
      nowSees: string[];
      /** What the rule itself tells a user who breaks it. */
      ownMessage: string;
      isTransition: boolean;
      isShown: boolean;
    }
  /** A rule that may cost more at run time than the API server allows. */
  | { kind: 'rule-cost'; rule: string; isShown: boolean }
  | { kind: 'default-refused'; rule: BrokenRule }
  | { kind: 'apply-refused'; example?: Json; cause: string }
  /** The first CRD kept it without declaring it. */
  | ({ kind: 'field-declared' } & NewDefault)
  /** The second CRD keeps it without declaring it. */
  | { kind: 'field-removed'; isMapEntry: boolean }
  /** A newly served version gives it another type, and nothing converts between the two. */
  | { kind: 'retyped-through'; through: string; own: string; its: string }
  /** What happens to it when a client of a newly served version writes an object back. */
  | { kind: 'lost-through'; through: string; loss: 'null' | 'default' | Keys }
  | { kind: 'default'; before: Json | undefined; after: Json | undefined }
  | { kind: 'merge-strategy'; before: MergeStrategy; after: MergeStrategy }
  | ({ kind: 'field-kept'; keys: Keys } & NewDefault)
  | {
      kind: 'field-dropped';
      keys: Keys;
      parent: string;
      wasDeclared: boolean;
      byStorageVersion: boolean;
      isExpectedOfPruning: boolean;
    }
  | { kind: 'null-kept' | 'null-not-defaulted' }
  | { kind: 'null-dropped'; byStorageVersion: boolean }
  | { kind: 'storage-type-mismatch' }
  | { kind: 'metadata-required-lost'; names: string[] }
  | { kind: 'metadata-rule-lost' | 'metadata-junctor-lost' }
  | { kind: 'object-type-added' | 'quantity-widened' | 'fractions-refused' | 'list-keys-dropped' }
  | { kind: 'dead-rule-revived'; example: Json; rule: DeadRule };

export interface NewDefault {
  /** `inAtomic` is the atomic list or object that holds the field, if one does. */
  newDefault?: { value: Json; inAtomic: string | undefined };
}

/** The check of a keyword that one side makes, and that does not follow from the other. */
export interface ChangedCheck {
  /** What a value must be. */
  message: string;
  /** The keyword, as a CRD spells it. */
  setting: ChangedSetting;
  /** The other keywords that the check reads, where they differ. */
  qualifiers: ChangedSetting[];
  /** The minor release that first makes the check, where older ones do not. */
  firstRelease?: number;
  /** For `required`, the field. */
  name?: string;
  /** Where both sides make the check, the fields in which it finds other values. */
  nowSees: string[];
}

/** The rule that rejects the example on one side, and the path within the example that it applies to. */
export type BrokenRule = Pick<Violation, 'path' | 'message'>;

/** A rule that rejected every value. */
export interface DeadRule {
  keyword: 'type' | 'pattern';
  value: string;
}

/** Whether it is about the field itself, or about the keys below it that have no name in the schema. */
export type Keys = 'named' | 'map-keys' | 'undeclared';

export type MergeStrategy = { by: 'keys'; keys: string[] } | { by: 'set' | 'whole' | 'resource' | 'default' };

/** What became of one of the user's own objects. */
export type SampleChange = { about: 'sample'; at: Path; version: string; sample: Sample } & (
  | { kind: 'refused-before'; rule: BrokenRule }
  | { kind: 'version-not-served' }
  | { kind: 'refused'; rule: BrokenRule }
  | { kind: 'data-lost'; path: Path }
);
