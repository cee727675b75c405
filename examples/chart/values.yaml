workerCrd:
  create: true
  keep: true
  scope: Namespaced
