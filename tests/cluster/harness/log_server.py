"""The part of a kubelet from which the API server gets a container's log."""

import ssl
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit


class LogServer(ThreadingHTTPServer):
    """`with LogServer(plane, node):` makes that Node, whose every container has written `log`."""

    daemon_threads = True

    def __init__(self, plane, node):
        super().__init__(("127.0.0.1", 0), _Logs)
        tls = ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
        tls.load_cert_chain(*plane.serving)
        self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.log = ""
        self.requests = []  # the pod's name and the query of each
        self._admin, self._node = plane.admin, node

    def __enter__(self):
        threading.Thread(target=self.serve_forever, args=(0.05,), daemon=True).start()
        self._admin.apply({"kind": "Node", "metadata": {"name": self._node}})
        status = {"addresses": [{"type": "InternalIP", "address": "127.0.0.1"}]}
        status["daemonEndpoints"] = {"kubeletEndpoint": {"Port": self.server_port}}
        self._admin.status("Node", self._node, status)
        return self

    def __exit__(self, *_):
        self._admin.delete("Node", self._node)
        self.shutdown()
        self.server_close()


class _Logs(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        query = dict(parse_qsl(url.query))
        self.server.requests.append((url.path.split("/")[3], query))
        tail = "".join(self.server.log.splitlines(keepends=True)[-int(query["tailLines"]) :])
        self.send_response(200)
        self.end_headers()
        self.wfile.write(tail.encode()[: int(query["limitBytes"])])

    def log_message(self, *_):
        pass
