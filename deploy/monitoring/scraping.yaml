apiVersion: monitoring.coreos.com/v1
kind: ServiceMonitor
metadata:
  name: rolltrace
spec:
  selector:
    matchLabels:
      app.kubernetes.io/name: rolltrace
  endpoints:
    - {port: http, interval: 30s}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata:
  name: allow-prometheus
spec:
  podSelector: {}
  ingress:
    - ports:
        - port: http
      from:
        - namespaceSelector:
            matchExpressions:
              - key: kubernetes.io/metadata.name
                operator: In
                values: [monitoring, openshift-monitoring, openshift-user-workload-monitoring]
