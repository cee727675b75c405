apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
metadata:
  name: backups.storage.example.com
  annotations:
    cert-manager.io/inject-ca-from: backup-system/backup-converter
