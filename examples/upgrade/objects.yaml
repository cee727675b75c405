apiVersion: v1
kind: List
items:
- apiVersion: example.org/v1
  kind: Pot
  metadata: {name: soup, namespace: kitchen}
  spec: {litres: 3, lid: true}
- apiVersion: example.org/v1
  kind: Pot
  metadata: {name: stock, namespace: kitchen}
  spec: {litres: 20}
- apiVersion: example.org/v1
  kind: Pot
  metadata: {name: milk, namespace: kitchen}
  spec: {litres: 1}
