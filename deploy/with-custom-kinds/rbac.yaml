# The base may read only the kinds that rolltrace knows. The report's coverage lists each other kind as forbidden:
# put the groups that you want followed in place of these examples.
# Never write "*" for the group: that includes Secrets. A custom resource's spec can hold secrets too.
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: rolltrace-custom-kinds
rules:
  - apiGroups: [gateway.networking.k8s.io, kafka.strimzi.io]
    resources: ["*"]
    verbs: [list, watch]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: rolltrace-custom-kinds
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: rolltrace-custom-kinds}
subjects:
  - {kind: ServiceAccount, name: rolltrace, namespace: rolltrace}
