// All that the rest of the source may use of the verifier.
export { describeDroppedKey, judgeAdmission } from './admission.js';
export { describeProblem, REFUSED, shortened } from './policy/problems.js';
export { describeUnavailable, newestUse, releaseOf } from './releases.js';
export { countChecked, samplesOf, sortsServedBy, type Sample } from './samples.js';
export { releasesToJudgeBy, verifyCrd, type VerifySettings } from './verify-crd.js';
