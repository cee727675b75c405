// All that the rest of the source may use of the verifier.
export { findExistingFaults } from './existing-faults.js';
export { describeDoubts, describeProblem, REFUSED, shortened } from './policy/problems.js';
export { describeLacking, describeUnavailable, newestUse, releaseOf } from './releases.js';
export { countChecked, objectsIn, samplesOf, sortsServedBy, type Sample } from './samples.js';
export { verifyCrd, type VerifySettings } from './verify-crd.js';
