"""`watch --listen`: probes, metrics and the report, over HTTP."""
