- id: crd-migrate
  name: No breaking change to a CRD
  description: Fails a commit that can break the users of a Kubernetes CustomResourceDefinition.
  entry: crd-migrate verify --breaking --against HEAD
  language: node
  # pre-commit does not list deleted files, and deleting a CRD is the worst change of all.
  always_run: true
  pass_filenames: false
  stages: [pre-commit]
  minimum_pre_commit_version: 3.2.0
