apiVersion: example.com/v1
kind: CronTab
metadata:
  name: nightly
spec:
  image: backup:1.4
  schedule: '0 3 * * *' # not in the schema
