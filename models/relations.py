"""The ways in which one object can depend on another."""

from enum import StrEnum


class Relation(StrEnum):
    """The value labels the edge in the graph's JSON and in diagrams."""

    OWNS = "owns"
    RUNS_AS = "runs as"
    PRIORITY = "priority"
    RUNTIME = "runtime"
    VOLUME = "volume"
    ENVIRONMENT = "environment"
    RUNS_ON = "runs on"
    STORAGE = "storage"
    SELECTS = "selects"
    BINDS = "binds"  # a role, to its binding
    GRANTS = "grants"  # a binding, to its ServiceAccount
    SERVES = "serves"  # a Service, to the webhook or API that it answers for
    REQUESTS = "requests"  # an object, to the Secret that a controller makes for it
    REQUIRES = "requires"
    INSTALLS = "installs"
    DEPENDS_ON = "dependsOn"
    REFERS_TO = "refers to"  # by a field's name alone, so it may be an output rather than a need
    DEFINES = "defines"  # a CRD, to its resources
    MANAGES = "manages"  # a controller's workload, to its resources
    PART_OF_RELEASE = "part of the release"
    RUNS_OPERATOR = "runs the operator"
    OPERAND = "operand"
    RELATED = "related object"
    READS = "reads"
    AWAITED_BY = "awaited by"  # what Helm, Argo CD or Flux has applied, to the record of that rollout
    EARLIER_STEP = "earlier hook or wave"  # to what the tool applies only once this is ready


# These relations do not block: an object works without its owner. So they are never part of a deadlock.
NOT_BLOCKING = frozenset({Relation.OWNS, Relation.RELATED})
