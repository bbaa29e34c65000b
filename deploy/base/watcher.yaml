apiVersion: apps/v1
kind: Deployment
metadata:
  name: rolltrace
  namespace: rolltrace
spec:
  replicas: 1
  strategy:
    type: Recreate # a recording has one writer
  selector:
    matchLabels:
      app.kubernetes.io/name: rolltrace
  template:
    metadata:
      labels:
        app.kubernetes.io/name: rolltrace
    spec:
      serviceAccountName: rolltrace
      securityContext:
        # OpenShift assigns an fsGroup. Elsewhere, add `fsGroup: 65532` if the volume comes up writable only by root.
        runAsNonRoot: true
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: rolltrace
          image: rolltrace
          args:
            - watch
            - --listen=0.0.0.0:8080
            - --record=/data/cluster.rolltrace
            - --retain=7d
            - --log-format=json
            - --output=jsonl
          ports:
            - name: http
              containerPort: 8080
          startupProbe: # a restart first reads the recording back
            httpGet: {path: /healthz, port: http}
            periodSeconds: 5
            failureThreshold: 360
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            timeoutSeconds: 10
          resources:
            requests: {cpu: 100m, memory: 256Mi}
            limits: {memory: 2Gi}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: tmp, mountPath: /tmp}
      volumes:
        - name: data
          persistentVolumeClaim:
            claimName: rolltrace
        - name: tmp
          emptyDir: {}
---
# An upgrade drains the node that the watcher runs on, so the recording must outlive the pod.
apiVersion: v1
kind: PersistentVolumeClaim
metadata:
  name: rolltrace
  namespace: rolltrace
spec:
  accessModes: [ReadWriteOnce]
  resources:
    requests:
      storage: 5Gi
---
apiVersion: v1
kind: Service
metadata:
  name: rolltrace
  namespace: rolltrace
  labels:
    app.kubernetes.io/name: rolltrace
spec:
  publishNotReadyAddresses: true # the report is wanted most while the API server is away
  selector:
    app.kubernetes.io/name: rolltrace
  ports:
    - {name: http, port: 8080, targetPort: http}
