import type { ListedTransform } from '../../transforms/core/contract.js';
import type { Allowance } from '../report/allowance.js';
import type { VerifySettings } from '../verify/index.js';

/** Options that were checked, with their defaults. */
export interface Settings extends VerifySettings {
  allow: readonly Allowance[];
  deny: readonly Allowance[];
  keep: readonly string[];
  includeV1: boolean;
  pinPruning: boolean;
  skip: readonly string[];
  /** The user's own. */
  transforms: readonly ListedTransform[];
  /** Whether to list each edit with its reason. */
  explainsEdits: boolean;
}
