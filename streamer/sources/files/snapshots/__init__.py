"""Objects at one moment: `oc get` dumps, and the trees that must-gather and its like collect."""
