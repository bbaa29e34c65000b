apiVersion: monitoring.coreos.com/v1
kind: PrometheusRule
metadata:
  name: rolltrace
spec:
  groups:
    - name: rolltrace
      rules:
        - alert: RolltraceUnattributedFailure
          expr: sum by (namespace) (rolltrace_open_findings{rule="unattributed-failure", severity!="info"}) > 0
          for: 2m
          labels:
            severity: warning
          annotations:
            summary: ClusterVersion is Failing, and no ClusterOperator accounts for it.
            description: No alert on a ClusterOperator covers this. rolltrace's /report.json names the resource.
        - alert: RolltraceOpenError
          expr: sum by (namespace, rule) (rolltrace_open_findings{severity="error", rule!="unattributed-failure"}) > 0
          for: 5m
          labels:
            severity: warning
          annotations:
            summary: A fault of the kind {{ $labels.rule }} blocks or breaks something.
            description: rolltrace's /report.json has the evidence, and `rolltrace rules {{ $labels.rule }}` the remedy.
        - alert: RolltraceNotWatching
          expr: absent(rolltrace_watch_connected == 1)
          for: 15m
          labels:
            severity: warning
          annotations:
            summary: rolltrace is down, or cannot reach the API server.
            description: Its other alerts cannot fire, and its recording has a gap.
