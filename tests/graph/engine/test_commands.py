import shlex

import pytest

from graph.engine.commands import Commands
from models.refs import Ref

KUBECTL = Commands("kubectl")
SECRET = Ref("Secret", "shop", "db")


@pytest.mark.parametrize("kind", ["Secret", "ConfigMap", "InstallPlan"])
@pytest.mark.parametrize(
    "flags",
    [
        ("-o", "yaml"),
        ("-ojson",),
        ("--output=yaml",),
        ("--show-managed-fields", "-o", "yaml", "--watch"),
        ("-o", "jsonpath={.data}"),
        ("-o", "jsonpath={.metadata}"),
        ("-o", "jsonpath={.type} {.metadata.annotations}"),
        ("-o", "jsonpath={.status}"),
        ("-o", "jsonpath={range .status.plan[*]}{.resource}{end}"),
    ],
)
def test_an_object_that_can_hold_a_secret_is_never_shown_whole(kind, flags):
    ref = Ref(kind, "shop", "db")
    assert KUBECTL.get(ref, *flags) == KUBECTL.describe(ref)
    assert shlex.split(KUBECTL.describe(ref))[-1] in ("--show-labels", "jsonpath={.status.phase} {.status.conditions}")


@pytest.mark.parametrize(
    "template", ["{.type}", "{.metadata.labels.status}", '{range .metadata.managedFields[*]}{.manager}{"\\n"}{end}']
)
def test_its_harmless_fields_can_be_shown(template):
    assert shlex.split(KUBECTL.get(SECRET, "-o", f"jsonpath={template}"))[-1] == f"jsonpath={template}"


@pytest.mark.parametrize("kind", ["HelmRelease.helm.toolkit.fluxcd.io", "Route.route.openshift.io"])
def test_the_spec_of_a_custom_kind_is_not_dumped(kind):
    ref = Ref(kind, "", "a")
    assert KUBECTL.get(ref, "-o", "yaml").endswith("-o wide")
    assert KUBECTL.describe(ref).endswith("'jsonpath={.metadata.finalizers} {.status}'")
    assert KUBECTL.get(Ref("Role", "a", "b"), "-o", "yaml").endswith("-o yaml")


@pytest.mark.parametrize("kind", ["OAuthClient.oauth.openshift.io", "oauthclient"])
@pytest.mark.parametrize("flags", [(), ("-o", "yaml"), ("-o", "wide")])
def test_the_table_of_an_oauth_client_is_not_shown_as_it_holds_the_secret(kind, flags):
    assert KUBECTL.get(Ref(kind, "", "console"), *flags).endswith("/console -o name")


def test_a_kind_that_other_groups_use_too_is_written_in_full():
    assert KUBECTL.get(Ref("Subscription", "a", "b")) == "kubectl -n a get subscription.operators.coreos.com/b"
    assert KUBECTL.get(Ref("Network.config.openshift.io", "", "b")) == "kubectl get network.config.openshift.io/b"


def test_only_oc_has_adm():
    assert KUBECTL.run("adm", "upgrade") == "oc adm upgrade"


def test_a_name_stays_one_word():
    assert shlex.split(KUBECTL.get(Ref("Pod", "a b", "$(c); d"))) == ["kubectl", "-n", "a b", "get", "pod/$(c); d"]
