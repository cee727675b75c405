apiVersion: v1
kind: Service
metadata:
  name: converter
  namespace: system
spec:
  ports:
  - port: 443
