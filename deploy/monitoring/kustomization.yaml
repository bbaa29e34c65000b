# Apply this beside base or with-secrets. It needs the Prometheus Operator, which OpenShift has.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: rolltrace
resources:
  - alerts.yaml
  - scraping.yaml
