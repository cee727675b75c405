/** All that a pass takes for granted about the users of a CRD. docs/what-breaks.md has the same list, and a test keeps it so. */
export const ASSUMPTIONS = {
  'new-names':
    'No client already sends a field under a name that is only now declared. That is not assumed of `spec` or `status`, of a name that the old CRD uses, or in an object that declared no field.',
  'json-types':
    'Clients send each value in its declared JSON type: no `3.0` for an integer, no list for a string with a format, and no character code for a one-letter enum value.',
  'stored-objects':
    'Stored custom resources were written under the old CRD, in its storage version or one in its `status.storedVersions`.',
  webhook:
    'A conversion webhook loses nothing, and gives custom resources that are valid in the version that was asked for.',
  'rule-cost':
    'Custom resources use at most 90% of the cost budget for CEL rules. A rule costs what it did if only its constants or comparisons change.',
  replicas: 'An integer that counts replicas fits in 32 bits, and in the status it is not negative.',
};
