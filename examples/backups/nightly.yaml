apiVersion: example.org/v1
kind: Backup
metadata:
  name: nightly
spec:
  keep: 0
  shedule: 0 3 * * *
