import sys
from typing import Annotated

from typer import Argument, Option

from streamer.cli import options
from streamer.cli.output import name_skipped, write
from streamer.cli.progress import reading_progress

Symptom = Annotated[
    str, Argument(metavar="OBJECT", help="Such as clusterversion, co/dns, deploy/api or Pod/shop/api-1.")
]
Namespace = Annotated[str, Option("-n", "--namespace", metavar="NAME", help="The object's namespace.")]


def command(
    symptom: Symptom,
    inputs: options.OptionalInputs = None,
    namespace: Namespace = "",
    output: options.TextOrJson = options.Plain.TEXT,
    out: options.Out = None,
    release: options.Release = None,
    config: options.Config = None,
    since: options.Since = None,
    until: options.Until = None,
    now: options.Now = None,
    year: options.Year = None,
    logs: options.Logs = False,
    live: options.Live = False,
    kubeconfig: options.Kubeconfig = None,
    context: options.Context = None,
    as_user: options.AsUser = None,
    as_groups: options.AsGroups = None,
) -> None:
    """Explain why one object is not ready.

    Follows the object's dependencies down to the root cause. Reads INPUT, or the cluster with --live. If it finds no
    cause, it says what it ruled out and what it could not see.

    Example: rolltrace why clusterversion --live
    """
    from msgspec.structs import replace

    from graph.reporting.why import WhyQuery
    from models.refs import parse_ref
    from streamer.replay import Replay
    from streamer.views.formats.json import as_json
    from streamer.views.text.answer import render

    asked = parse_ref(symptom, namespace)
    cluster = options.cluster_if(live, kubeconfig, context, as_user, as_groups)
    cluster = cluster and replace(cluster, fallback_namespace=asked.namespace or namespace)
    with reading_progress() as progress:
        engine = Replay(inputs or (), cluster, config, release, since, until, now, (), year, logs, progress).engine()
    report = engine.report()
    name_skipped(report)
    answer = WhyQuery(engine.state, report).answer(asked)
    on_terminal = out is None and sys.stdout.isatty()
    write(as_json(answer) if output is options.Plain.JSON else render(answer, report.span.until, on_terminal), out)
