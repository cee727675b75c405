/** All that a pass takes for granted about the users of a CRD. docs/ci.md has the same list, and a test keeps it so. */
export const ASSUMPTIONS = {
  'new-names': 'No client already sends a field under a name that is only now declared.',
  'stored-objects':
    'Stored objects were written under the first CRD, in its storage version or one in its `status.storedVersions`.',
  webhook: 'A conversion webhook loses nothing, and gives objects that are valid in the version that was asked for.',
  'rule-cost':
    'Objects leave a tenth of the budget for rules unspent, and a rule in which only constants or comparisons change costs what it did.',
  replicas: 'An integer that counts replicas fits in 32 bits, and in the status it is not negative.',
};
