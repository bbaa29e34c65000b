"""Rollouts that Helm, Argo CD or Flux drive."""

from datetime import datetime
from typing import Literal

from msgspec import Struct, field


class RolloutStep(Struct, frozen=True, kw_only=True):
    """A hook, a wave, or the ordinary objects of a release."""

    name: str
    since: datetime | None = field(name="from")
    until: datetime | None = field(name="to")
    state: Literal["pending", "running", "succeeded", "failed"]
    objects: tuple[str, ...]


class HookStep(RolloutStep, frozen=True):
    """The hooks of one phase that have the same weight or wave."""


class WaveStep(RolloutStep, frozen=True):
    """A wave of an Argo CD sync."""


class Rollout(Struct, frozen=True, kw_only=True):
    """One Helm revision, Argo CD sync or Flux revision."""

    name: str
    tool: Literal["helm", "argocd", "flux"]
    revision: str
    since: datetime | None = field(name="from")
    until: datetime | None = field(name="to")
    state: Literal["running", "succeeded", "failed", "rolled-back", "stuck"]
    steps: tuple[RolloutStep, ...] = ()  # in the tool's order
    objects: tuple[str, ...] = ()  # what it applied or waits for
    workloads: tuple[str, ...] = ()  # of the release now, changed or not; only its latest rollout has them
    namespace: str = ""
    object: str = ""  # where the tool keeps its state: a release Secret, an Application, a HelmRelease, a Kustomization
    action: str = ""  # install, upgrade, rollback, sync or apply; empty where the evidence does not tell
    message: str = ""  # the tool's own words, unless it succeeded; Helm has none
