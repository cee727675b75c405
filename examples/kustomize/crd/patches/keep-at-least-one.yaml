# The generator has no marker for this.
- op: add
  path: /spec/validation/openAPIV3Schema/properties/spec/properties/keep/minimum
  value: 1
