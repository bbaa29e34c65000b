# rolltrace keeps one scrubbed line from the log of a container that died.
# But whoever holds this ServiceAccount's token can read every log of the cluster.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rolltrace-logs
rules:
  - apiGroups: [""]
    resources: [pods/log]
    verbs: [get]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rolltrace-logs
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rolltrace-logs}
subjects:
  - {kind: ServiceAccount, name: rolltrace, namespace: rolltrace}
