from dataclasses import replace
from typing import TYPE_CHECKING, Annotated

from typer import Option

from models.errors import InputError
from streamer.cli import options
from streamer.cli.output import emit, exit_on
from streamer.cli.progress import reading_progress

if TYPE_CHECKING:
    from streamer.engine import Engine
    from streamer.sources.cluster.connection import Connection

Manifests = Annotated[
    str | None,
    Option("--manifests", metavar="DIR|FILE|-", help="Manifests to check, such as the output of `helm template`."),
]
FromRelease = Annotated[
    str | None,
    Option("--from-release", metavar="DIR|ARCHIVE", help="The release or manifests that are installed now."),
]
Namespace = Annotated[
    str | None, Option("-n", "--namespace", metavar="NAME", help="The namespace for --manifests that have none.")
]
Profile = Annotated[
    str | None, Option("--profile", metavar="NAME", help="The OpenShift cluster profile. Default: the cluster's.")
]
FeatureSet = Annotated[
    str | None, Option("--feature-set", metavar="NAME", help="Such as TechPreviewNoUpgrade. Default: the cluster's.")
]


def command(
    inputs: options.OptionalInputs = None,
    release: options.Release = None,
    manifests: Manifests = None,
    from_release: FromRelease = None,
    output: options.Output = None,
    out: options.Out = None,
    unfolded: options.Everything = False,
    fail_on: options.FailOn = None,
    config: options.Config = None,
    namespace: Namespace = None,
    profile: Profile = None,
    feature_set: FeatureSet = None,
    live: options.Live = False,
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
    as_user: options.AsUser = None,
    as_groups: options.AsGroups = None,
) -> None:
    """Check a release or manifests for faults before you upgrade.

    Give the new version with --release (OpenShift) or --manifests. To say what is installed now, add --from-release,
    a snapshot as INPUT, or --live. With INPUT or --live, it also checks that the cluster is ready for the update.

    Example: rolltrace preflight --release 4.16.3/ --from-release 4.15.20/ --fail-on warning
    """
    from graph.release.tool_orders import tool_order
    from streamer.config import load_settings
    from streamer.preflight import check, release_orders
    from streamer.sources.manifests.plain import load_manifests
    from streamer.sources.manifests.release import load_release

    if (release is None) == (manifests is None):
        raise InputError("give either --release, for an OpenShift release, or --manifests, for plain manifests")
    if (namespace and release) or (manifests is not None and (profile or feature_set)):
        raise InputError("-n goes with --manifests; --profile and --feature-set go with --release")
    connection = options.cluster_if(live, kubeconfig, context, as_user, as_groups)
    if [str(release), manifests, from_release, *(inputs or ())].count("-") > 1:
        raise InputError("standard input can be read only once")
    settings = load_settings(config)
    if release:
        releases = load_release(release), load_release(from_release) if from_release else None
        cluster = _cluster(inputs, connection)
        target, previous = release_orders(*releases, cluster, profile, feature_set)
    else:
        target = tool_order(load_manifests(str(manifests), namespace or "default"))
        previous = tool_order(load_manifests(from_release, namespace or "default")) if from_release else None
        cluster = _cluster(inputs, connection)
    result = check(target, previous, cluster, settings)
    emit(replace(result, unfolded=unfolded), output, out)
    exit_on(result.report, fail_on)


def _cluster(inputs: list[str] | None, connection: "Connection | None") -> "Engine | None":
    from streamer.replay import Replay

    if not (inputs or connection):
        return None
    with reading_progress() as progress:
        return Replay(inputs or (), live=connection, progress=progress).engine()
