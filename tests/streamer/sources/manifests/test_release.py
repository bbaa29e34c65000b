import json
import shutil

import pytest

from models.errors import InputError
from streamer.sources.manifests.plain import load_manifests
from streamer.sources.manifests.release import load_release
from tests.support.manifests import CREATE_ONLY, TOMBSTONE, as_yaml, document, write_release

FILES = {
    "0000_50_web_role.yaml": ["ServiceAccount/web/web", document("ConfigMap/web/old", TOMBSTONE)],
    "0000_10_api_config.yaml": [document("ConfigMap/api/settings", CREATE_ONLY)],
}
OWN_TEMPLATE = """\
apiVersion: apps/v1
kind: Deployment
metadata:
  name: cvo
  namespace: cvo
  annotations:
    note: is {{ "{{ with $a := \\"b: c\\" }}" }} down
spec:
  template:
    spec:
      containers:
      - image: {{.ReleaseImage}}
        {{- if .Verbose }}
        name: main
        {{- end }}
"""


def names(manifests):
    return [str(each.ref) for each in manifests]


@pytest.mark.parametrize("packing", [None, "gztar", "xztar", "zip"])
def test_a_directory_and_its_archives_read_alike(tmp_path, packing):
    path = write_release(tmp_path / "manifests", FILES)
    release = load_release(
        shutil.make_archive(tmp_path / "packed", packing, tmp_path, "manifests") if packing else path
    )
    assert release.version == "4.15.0"
    assert names(release.manifests) == ["ConfigMap/api/settings", "ServiceAccount/web/web", "ConfigMap/web/old"]
    assert [(each.create_only, each.tombstone) for each in release.manifests] == [(1, 0), (0, 0), (0, 1)]
    assert release.manifests[0].file == "0000_10_api_config.yaml"


def test_the_cvos_own_templates_come_first(tmp_path):
    write_release(tmp_path / "release-manifests", FILES)
    (tmp_path / "manifests").mkdir()
    (tmp_path / "manifests/0000_90_cluster-version-operator_a.yaml").write_text(OWN_TEMPLATE)
    first = load_release(tmp_path).manifests[0]
    assert str(first.ref) == "Deployment/cvo/cvo"
    assert first.object.spec.template.spec.containers[0].name == "main"


def test_the_version_can_come_from_the_image_list(tmp_path):
    write_release(tmp_path, FILES).joinpath("release-metadata").unlink()
    assert load_release(tmp_path).version == ""
    (tmp_path / "image-references").write_text(json.dumps({"kind": "ImageStream", "metadata": {"name": "4.16.2"}}))
    assert load_release(tmp_path).version == "4.16.2"


def test_no_secret_value_is_kept(tmp_path):
    applied = {"kubectl.kubernetes.io/last-applied-configuration": "hunter2"}
    secret = document("Secret/web/login", applied, stringData={"password": "hunter2"})
    storage = document("StorageClass.storage.k8s.io/nas", parameters={"restuserkey": "hunter2"})
    release = load_release(write_release(tmp_path, {"0000_50_web_secret.yaml": [secret, storage]}))
    assert len(release.manifests) == 2
    assert "hunter2" not in repr(release)


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"notes.yaml": "a: b"}, "is not a release"),
        ({"a/release-metadata": "{}", "b/release-metadata": "{}"}, r"several releases \(a and b\)"),
        ({"release-metadata": "{}"}, "holds no manifests"),
        ({"0000_10_api_a.yaml": "apiVersion: v1\nkind: [hunter2"}, "0000_10_api_a.yaml: it is not valid YAML"),
        ({"0000_10_api_a.yaml": "apiVersion: v1\nkind: Secret\nmetadata: {}"}, "document 1 of .*no name"),
    ],
)
def test_what_is_not_a_sound_release_is_refused_with_the_cause(tmp_path, files, message):
    for name, text in files.items():
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text)
    with pytest.raises(InputError, match=message) as refusal:
        load_release(tmp_path)
    assert "hunter2" not in str(refusal.value)


def test_plain_manifests_come_in_kubectls_order_with_a_default_namespace(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "a/z.yml").write_text(as_yaml("ServiceAccount/web", "PriorityClass/ignored/high"))
    (tmp_path / "a-b.json").write_text(json.dumps({"kind": "List", "items": [document("Secret/shop/login")]}))
    (tmp_path / "values.yaml").write_text("replicas: 2")
    (tmp_path / "kustomization.yaml").write_text("apiVersion: kustomize.config.k8s.io/v1beta1\nkind: Kustomization")
    found = load_manifests(str(tmp_path), "web")
    assert names(found) == ["ServiceAccount/web/web", "PriorityClass/high", "Secret/shop/login"]
    assert found[0].file == "a/z.yml"


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_saved_on_windows_reads_the_same(tmp_path, encoding):
    text = as_yaml("ServiceAccount/web/web", "Secret/web/login")
    (tmp_path / "rendered.txt").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    assert names(load_manifests(str(tmp_path / "rendered.txt"))) == ["ServiceAccount/web/web", "Secret/web/login"]


def test_an_unrendered_chart_is_named_as_such(tmp_path):
    (tmp_path / "app.yaml").write_text(
        "{{- if .Values.on }}\napiVersion: v1\nkind: Secret\nmetadata:\n  name: {{ .Name }}\n{{- end }}"
    )
    with pytest.raises(InputError, match="render it first"):
        load_manifests(str(tmp_path))
