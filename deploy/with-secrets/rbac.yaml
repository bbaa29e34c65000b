# rolltrace asks only for the metadata of Secrets. But RBAC has no verb for that:
# whoever holds this ServiceAccount's token can read every Secret of the cluster.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rolltrace-secrets
rules:
  - apiGroups: [""]
    resources: [secrets]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rolltrace-secrets
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rolltrace-secrets}
subjects:
  - {kind: ServiceAccount, name: rolltrace, namespace: rolltrace}
