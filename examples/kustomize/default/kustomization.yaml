namespace: backup-system
namePrefix: backup-
resources:
- ../crd
- service.yaml
