"""Read an OpenShift release, as `oc adm release extract` writes it or as its image holds it."""

import re
from pathlib import Path, PurePosixPath

from models.errors import InputError
from models.release import Manifest, Release
from models.words import listing
from streamer.sources.files.archives import label, read_members
from streamer.sources.files.limits import Damaged
from streamer.sources.files.lists import Items
from streamer.sources.manifests.plain import SUFFIXES, manifests_in

_METADATA = "release-metadata"
_IMAGES = "image-references"
_OWN_FOLDER = "manifests"  # in an image, the cluster-version operator's own lie beside release-manifests/
_OWN_FILE = re.compile(r"\d+_\d+_cluster-version-operator_")
_TEMPLATE_ACTION = re.compile(rb'\{\{(?:"(?:[^"\\\n]|\\.){0,2000}+"|`[^`]{0,2000}+`|[^"`{}])*+\}\}')
_TEMPLATE_CONTROL = re.compile(rb"\{\{-?\s*(?:if|else|end|range|with)\b")

_Folders = dict[PurePosixPath, dict[str, bytes]]


def load_release(path: str | Path) -> Release:
    """The manifests come in the order in which the cluster-version operator reads them."""
    given = str(path)
    folders: _Folders = {}
    for name, data in read_members(given, lambda name: name.endswith((*SUFFIXES, _METADATA, _IMAGES))):
        file = PurePosixPath(name)
        folders.setdefault(file.parent, {})[file.name] = data
    home = _release_folder(given, folders)
    own = [home.parent / _OWN_FOLDER] if home.name == "release-manifests" else []
    manifests: list[Manifest] = []
    for folder in [*own, home]:
        for name, data in sorted(folders.get(folder, {}).items()):
            if name.endswith(SUFFIXES):
                rendered = _rendered(data) if folder != home or _OWN_FILE.match(name) else data
                manifests += manifests_in(rendered, name, label(given, str(folder / name)))
    if not manifests:
        raise InputError(f"the release in {label(given)} holds no manifests")
    return Release(_version(given, folders[home]), tuple(manifests))


def _release_folder(given: str, folders: _Folders) -> PurePosixPath:
    described = [folder for folder, files in folders.items() if _METADATA in files or _IMAGES in files]
    numbered = [folder for folder, files in folders.items() if any(name.startswith("0000_") for name in files)]
    found = described or [folder for folder in numbered if folder.name == "release-manifests"] or numbered
    if not found:
        raise InputError(
            f"{label(given)} is not a release: it has no {_METADATA} and no file named like 0000_50_dns_role.yaml;"
            " make one with `oc adm release extract --to DIR IMAGE`"
        )
    if len(found) > 1:
        raise InputError(f"{label(given)} holds several releases ({listing(sorted(found))}); name one")
    return found[0]


def _rendered(template: bytes) -> bytes:
    """The CVO's own manifests are Go templates. What they fill in, such as an image, does not affect the order."""
    return _TEMPLATE_ACTION.sub(lambda action: b"" if _TEMPLATE_CONTROL.match(action[0]) else b"rendered", template)


def _version(given: str, files: dict[str, bytes]) -> str:
    for document in (*Items(files.get(_METADATA, b"")), *Items(files.get(_IMAGES, b""))):
        match document:
            case Damaged():
                raise InputError(f"cannot read the {_METADATA} or {_IMAGES} of {label(given)}: {document}")
            case {"version": str(version)} | {"kind": "ImageStream", "metadata": {"name": str(version)}}:
                return version
    return ""
