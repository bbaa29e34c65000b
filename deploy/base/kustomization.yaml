apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - namespace.yaml
  - rbac.yaml
  - watcher.yaml
# No image is published. Build the Dockerfile, push the image, and name it here.
images:
  - name: rolltrace
    newName: registry.example/rolltrace
    newTag: 0.1.0
