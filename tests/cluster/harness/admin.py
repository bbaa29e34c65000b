"""A small synchronous client with every right. Objects are plain dictionaries, and kinds are bare names."""

import http.client
import json
import ssl
import threading
from contextlib import suppress
from urllib.parse import urlencode

from tests.cluster.harness.waiting import wait_for


class ApiError(Exception):
    def __init__(self, status, message):
        super().__init__(f"{status}: {message}")
        self.status = status


class Admin:
    """Safe to use from several threads: each has a connection of its own."""

    def __init__(self, port, authority, token):
        self._port = port
        self._tls = ssl.create_default_context(cafile=authority)
        self._token = token
        self._thread = threading.local()
        self._resources = {}

    def request(self, method, path, body=None, content_type="application/json"):
        headers = {"Authorization": f"Bearer {self._token}", "Content-Type": content_type, "User-Agent": "admin"}
        message = method, path, None if body is None else json.dumps(body), headers
        try:
            response, data = self._send(message)
        except (OSError, http.client.HTTPException):  # the kept connection died with a restarted server
            response, data = self._send(message)
        if response.status >= 400:
            raise ApiError(response.status, data.decode())
        return json.loads(data) if data.startswith(b"{") else data.decode()

    def apply(self, document, manager="admin"):
        """Create or update by server-side apply. `apiVersion` may be left out."""
        metadata = document["metadata"]
        path = self.path(document["kind"], metadata["name"], metadata.get("namespace"))
        body = {"apiVersion": self._resource(document["kind"])[0], **document}
        return self.request("PATCH", f"{path}?force=true&fieldManager={manager}", body, "application/apply-patch+yaml")

    def create(self, document):
        path = self.path(document["kind"], namespace=document["metadata"].get("namespace"))
        return self.request("POST", path, {"apiVersion": self._resource(document["kind"])[0], **document})

    def patch(self, kind, name, changes, namespace=None):
        return self.request("PATCH", self.path(kind, name, namespace), changes, "application/merge-patch+json")

    def status(self, kind, name, status, namespace=None):
        path = f"{self.path(kind, name, namespace)}/status"
        return self.request("PATCH", path, {"status": status}, "application/merge-patch+json")

    def get(self, kind, name, namespace=None):
        """The object, or None."""
        return self._unless_absent("GET", self.path(kind, name, namespace))

    def delete(self, kind, name, namespace=None):
        self._unless_absent("DELETE", f"{self.path(kind, name, namespace)}?gracePeriodSeconds=0")

    def list(self, kind, namespace=None, **query):
        return self.request("GET", f"{self.path(kind, namespace=namespace)}?{urlencode(query)}")["items"]

    def namespace(self, name):
        """Make a namespace, with the ServiceAccount that pods use by default."""
        self.apply({"kind": "Namespace", "metadata": {"name": name}})
        self.apply({"kind": "ServiceAccount", "metadata": {"name": "default", "namespace": name}})
        return name

    def token(self, account, namespace):
        path = f"{self.path('ServiceAccount', account, namespace)}/token"
        return self.request("POST", path, {"spec": {"expirationSeconds": 86400}})["status"]["token"]

    def path(self, kind, name=None, namespace=None):
        version, plural = self._resource(kind)
        return "/".join(filter(None, [_root(version), namespace and f"namespaces/{namespace}", plural, name]))

    def _resource(self, kind):
        return self._resources.get(kind) or wait_for(lambda: self._discover().get(kind), f"{kind} to be served", 30)

    def _discover(self):
        groups = self.request("GET", "/apis")["groups"]
        for version in ["v1", *(group["preferredVersion"]["groupVersion"] for group in groups)]:
            with suppress(ApiError):
                for resource in self.request("GET", _root(version))["resources"]:
                    if "/" not in resource["name"]:
                        self._resources.setdefault(resource["kind"], (version, resource["name"]))
        return self._resources

    def _unless_absent(self, method, path):
        try:
            return self.request(method, path)
        except ApiError as error:
            if error.status != 404:
                raise
            return None

    def _send(self, message):
        if not hasattr(self._thread, "connection"):
            self._thread.connection = http.client.HTTPSConnection(
                "127.0.0.1", self._port, timeout=60, context=self._tls
            )
        try:
            self._thread.connection.request(*message)
            response = self._thread.connection.getresponse()
            return response, response.read()
        except BaseException:
            self._thread.connection.close()
            raise


def _root(version):
    return f"/apis/{version}" if "/" in version else f"/api/{version}"
