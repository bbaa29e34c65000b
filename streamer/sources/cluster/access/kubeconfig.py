"""Find the cluster and the user by kubectl's rules. kubernetes_asyncio merges files in another order."""

import json
import os
from pathlib import Path
from typing import Any

import msgspec
import ryaml
from kubernetes_asyncio.config import incluster_config
from msgspec import Struct, field
from msgspec.structs import replace

from models.errors import InputError
from streamer.sources.cluster.connection import Connection


class Extension(Struct):
    name: str = ""
    extension: Any = None


class Server(Struct, rename="kebab", omit_defaults=True):
    server: str = ""
    certificate_authority: str = ""
    certificate_authority_data: str = ""
    insecure_skip_tls_verify: bool = False
    tls_server_name: str = ""
    proxy_url: str = ""
    extensions: tuple[Extension, ...] = ()


class Variable(Struct):
    name: str
    value: str = ""


class Plugin(Struct, rename="camel"):
    command: str
    api_version: str
    args: tuple[str, ...] = ()
    env: tuple[Variable, ...] = ()
    provide_cluster_info: bool = False
    interactive_mode: str = "IfAvailable"


class Provider(Struct):
    name: str = ""
    config: dict[str, str] = {}


class User(Struct, rename="kebab"):
    token: str = ""
    token_file: str = field(default="", name="tokenFile")
    username: str = ""
    password: str = ""
    client_certificate: str = ""
    client_certificate_data: str = ""
    client_key: str = ""
    client_key_data: str = ""
    exec: Plugin | None = None
    auth_provider: Provider | None = None
    as_user: str = field(default="", name="as")
    as_uid: str = ""
    as_groups: tuple[str, ...] = ()
    as_user_extra: dict[str, tuple[str, ...]] = {}


class Target(Struct):
    context: str
    cluster: Server
    user: User


class _Context(Struct):
    cluster: str = ""
    user: str = ""


class _Entry(Struct):
    name: str = ""
    cluster: Server = field(default_factory=Server)
    user: User = field(default_factory=User)
    context: _Context = field(default_factory=_Context)


class _File(Struct, rename="kebab"):
    current_context: str = ""
    clusters: tuple[_Entry, ...] = ()
    users: tuple[_Entry, ...] = ()
    contexts: tuple[_Entry, ...] = ()


def find_target(connection: Connection) -> Target:
    paths = _paths(connection)
    # The first file to define a name wins, so it is read last.
    files = [_read(path) for path in reversed(paths) if connection.kubeconfig or path.exists()]
    context = connection.context or next((each.current_context for each in files[::-1] if each.current_context), "")
    target = _select(files, context) if context else _in_cluster()
    if target is None:
        where = ", ".join(map(str, paths))
        if files:
            raise InputError(f"no current context is set in {where}; choose one with --context")
        raise InputError(f"no kubeconfig at {where}; log in to the cluster, or give --kubeconfig")
    user = target.user
    user.as_user, user.as_groups = connection.as_user or user.as_user, connection.as_groups or user.as_groups
    if not user.as_user and (user.as_groups or user.as_uid or user.as_user_extra):
        raise InputError("a group can only be impersonated together with a user; add --as")
    return target


def _paths(connection: Connection) -> list[Path]:
    if connection.kubeconfig:
        return [connection.kubeconfig]
    listed = [Path(each) for each in os.environ.get("KUBECONFIG", "").split(os.pathsep) if each]
    return listed or [Path.home() / ".kube" / "config"]


def _select(files: list[_File], name: str) -> Target:
    contexts = {entry.name: entry.context for file in files for entry in file.contexts}
    clusters = {entry.name: entry.cluster for file in files for entry in file.clusters}
    users = {entry.name: entry.user for file in files for entry in file.users}
    if name not in contexts:
        raise InputError(f"the kubeconfig has no context {name!r}; `kubectl config get-contexts` lists those it has")
    cluster = clusters.get(contexts[name].cluster)
    if cluster is None or not cluster.server:
        raise InputError(f"the kubeconfig gives no server for the context {name!r}")
    return Target(name, cluster, users.get(contexts[name].user, User()))


def _in_cluster() -> Target | None:
    host, port = os.environ.get("KUBERNETES_SERVICE_HOST"), os.environ.get("KUBERNETES_SERVICE_PORT")
    token, authority = incluster_config.SERVICE_TOKEN_FILENAME, incluster_config.SERVICE_CERT_FILENAME
    if not (host and port and Path(token).is_file()):
        return None
    address = f"[{host}]:{port}" if ":" in host else f"{host}:{port}"
    return Target("", Server(f"https://{address}", certificate_authority=authority), User(token_file=token))


def _read(path: Path) -> _File:
    # The YAML parser's message can quote the file, and so a token. msgspec's names only a place and two types.
    try:
        data = path.read_bytes()
        file = msgspec.convert(_set_fields(ryaml.loads(data.decode(json.detect_encoding(data))) or {}), _File)
    except OSError as error:
        raise InputError(f"cannot read the kubeconfig {path}: {error.strerror}") from None
    except UnicodeDecodeError:
        raise InputError(f"the kubeconfig {path} is not UTF-8 or UTF-16 text") from None
    except msgspec.ValidationError as error:
        raise InputError(f"{path} is not a kubeconfig: {error}") from None
    except (ryaml.InvalidYamlError, TypeError, RecursionError):
        raise InputError(f"the kubeconfig {path} is not valid YAML") from None
    for entry in (*file.clusters, *file.users):
        _anchor(entry, path.absolute().parent)
    return file


def _set_fields(value: Any) -> Any:
    """kubectl writes null for a field that is not set."""
    if isinstance(value, dict):
        return {key: _set_fields(each) for key, each in value.items() if each is not None}
    return [_set_fields(each) for each in value] if isinstance(value, list) else value


def _anchor(entry: _Entry, directory: Path) -> None:
    """A relative path starts at the file that holds it."""
    cluster, user = entry.cluster, entry.user
    cluster.certificate_authority, user.token_file, user.client_certificate, user.client_key = (
        path and str(directory / path)
        for path in (cluster.certificate_authority, user.token_file, user.client_certificate, user.client_key)
    )
    if user.exec and os.sep in user.exec.command:
        user.exec = replace(user.exec, command=str(directory / user.exec.command))
