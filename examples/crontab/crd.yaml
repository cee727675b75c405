apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
metadata:
  name: crontabs.example.com
spec:
  group: example.com
  names: {kind: CronTab, plural: crontabs}
  version: v1
  subresources:
    status: {}
  validation:
    openAPIV3Schema:
      properties:
        spec:  # what to run
          type: object
          properties:
            image: {type: string}
