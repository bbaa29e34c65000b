apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../base
  - rbac.yaml
patches:
  - target: {kind: Deployment, name: rolltrace}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --logs}
