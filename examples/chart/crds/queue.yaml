apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
metadata:
  name: queues.jobs.example.com
spec:
  group: jobs.example.com
  version: v1
  names:
    kind: Queue
    plural: queues
