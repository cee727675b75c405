resources:
- bases/backups.yaml

patchesStrategicMerge:
- patches/webhook.yaml
# Switch this on to have cert-manager inject the CA.
#- patches/ca-injection.yaml

patchesJson6902:
- path: patches/keep-at-least-one.yaml
  target:
    group: apiextensions.k8s.io
    version: v1beta1
    kind: CustomResourceDefinition
    name: backups.storage.example.com

configurations:
- kustomizeconfig.yaml
