{{- if .Values.workerCrd.create }}
apiVersion: apiextensions.k8s.io/v1beta1
kind: CustomResourceDefinition
metadata:
  name: workers.jobs.example.com
  labels:
    app.kubernetes.io/instance: {{ .Release.Name }}
  {{- if .Values.workerCrd.keep }}
  annotations:
    helm.sh/resource-policy: keep
  {{- end }}
spec:
  group: jobs.example.com
  version: v1
  scope: {{ .Values.workerCrd.scope }}
  names:
    kind: Worker
    plural: workers
  subresources:
    status: {}
    scale:
      specReplicasPath: .spec.replicas
      statusReplicasPath: .status.replicas
  additionalPrinterColumns:
    - name: Replicas
      type: integer
      JSONPath: .spec.replicas
  validation:
    openAPIV3Schema:
      properties:
        spec:
          type: object
          properties:
            replicas:
              type: integer
{{- end }}
