apiVersion: v1
kind: Namespace
metadata:
  name: rolltrace
  labels:
    pod-security.kubernetes.io/enforce: restricted
    pod-security.kubernetes.io/warn: restricted
---
# The service has no authentication, and its report names objects of every namespace.
# Probes and `kubectl port-forward` are not subject to this policy.
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: deny-ingress
  namespace: rolltrace
spec:
  podSelector: {}
  policyTypes: [Ingress]
