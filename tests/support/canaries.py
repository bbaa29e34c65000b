"""Objects with a secret in each place where one is known to hide. An API server accepts those in PLANTED."""

from base64 import b64encode

# Its length is a multiple of three, so its base64 form does not depend on what follows it.
CANARY = "canary-5ecre7-0"
ENCODED = b64encode(CANARY.encode()).decode()
NAMESPACE = "canaries"

_ANNOTATIONS = {
    "kubectl.kubernetes.io/last-applied-configuration": f'{{"stringData":{{"password":"{CANARY}"}}}}',
    "openshift.io/token-secret.value": CANARY,
    "alm-examples": CANARY,
    "checksum/secret": CANARY,
}
_URL = f"https://robot:{CANARY}@git.example/repo"

# Messages that quote a secret, each with words that must outlast the scrubbing.
LEAKS = [
    (text.replace("§", CANARY), kept)
    for text, kept in [
        ('Liveness probe failed: command "redis-cli -a § ping" timed out', 'command "redis-cli ***" timed out'),
        (r'probe failed: command timed out: "sh -c check \"§\"" timed out after 1s', "timed out after 1s"),
        ('Readiness probe failed: command "check --login admin §', 'command "check'),
        ('exec: "/bin/check §": stat /bin/check §: no such file or directory', "/bin/check ***: no such file"),
        ('Get "http://10.0.0.1:8080/healthz?k=§&§": EOF', '"http://10.0.0.1:8080/healthz?k=***&***": EOF'),
        ("HTTP lifecycle hook (/drain?who=§) for Container app failed", "(/drain?who=***) for Container app"),
        (
            'Exec lifecycle hook ([leave §]) for Container "app" in Pod "a" failed - error: '
            "command 'leave §' exited with 7: no §",
            'Container "app" failed: exited with 7',
        ),
        ("command '/bin/sh -c login '§'' exited with 1: refused", "exited with 1: refused"),
        ("ExecSync 0a1b 'login §' from runtime service failed: timeout", "'login ***' from runtime service failed"),
        ('ExecSync failed cmd=["check","a]","§"] in time', "] in time"),
        ("cannot reach postgres://u:ab/§@db:5432/shop: refused", "postgres://db:5432/shop: refused"),
        ('parse "postgres://u:§/x@db": invalid port ":§" after host', "invalid port"),
        ("cannot clone https://§@git.example/repo@main", "https://git.example/repo@main"),
        ("redis://:p@§@cache:6379,amqp://u:§@queue", "redis://cache:6379,amqp://queue"),
        ("Server=db;User Id=sa;password=§;Encrypt=true", "User Id=sa;password=***;Encrypt=true"),
        ("Driver=x;PWD={a;b=§};Port=1", "Port=1"),
        ("jdbc:mysql://db/shop?user=u&pwd=§&ssl=true", "jdbc:mysql://db/shop"),
        ("user=u&pwd=§&ssl=true", "&ssl=true"),
        ("jdbc:oracle:thin:shop/§@db:1521/shop", "@db:1521/shop"),
        ("dial u:§@tcp(db:3306)/shop failed", "u:***@tcp(db:3306)/shop failed"),
        ('dsn="u:§@db.shop.svc:5432"', "@db.shop.svc:5432"),
        ("host=db password='a §' sslmode=require", "sslmode=require"),
        ("AWS_SECRET_ACCESS_KEY=§ DB_PASS=§ apiKey = § region=eu", "region=eu"),
        ("config:\n  password: §\n  secret: §\n  client_secret: §\n  port: 1", "port: 1"),
        ("login failed with token: §", "login failed"),
        ("login failed with password § for ann", "for ann"),
        ('{"user":"u","password":"a \\" §","port":1}', '"port":1'),
        (r'body "{\"token\": \"§\", \"port\": 1}"', "port"),
        ("{'api_key': '§'} map[password:§ port:1]", "port:1"),
        ("<password>§</password>", "<password>"),
        ("sent Authorization: Basic § and got 401", "and got 401"),
        ("sent Bearer §, X-Api-Key: § and Cookie: a=1; id=§", "sent Bearer"),
        ("rejected eyJhbGciOiJSUzI1NiJ9.eyJzdWIiOiJhIn0.§ as expired", "as expired"),
        ("ghp_0123456789§ and sha256~0123456789§ are revoked", "are revoked"),
        ("post to https://hooks.slack.com/services/T0/B0/§ failed", "failed"),
        ("bad key -----BEGIN RSA PRIVATE KEY-----\n§\n-----END RSA PRIVATE KEY----- in tls.key", "in tls.key"),
        ("bad key -----BEGIN PRIVATE KEY-----\n§", "bad key"),
        ("+ mysqladmin -h db -p§ ping", "-h db -p*** ping"),
        ("+ docker login -u ann -p § registry.example", "registry.example"),
        ("+ redis-cli -h cache -a § ping", "-h cache -a *** ping"),
        ("+ curl -u ann:§ https://api.example", "https://api.example"),
        ("+ migrate --db-password § --token=§ --verbose", "--verbose"),
        ("Command '['pg_dump', '-W', '§']' returned non-zero exit status 1.", "returned non-zero exit status 1"),
        ("Error: Command failed: psql -U a §\nconnection refused", "psql ***\nconnection refused"),
        ("error executing [sh -c login §]: exit 1", "[sh ***]: exit 1"),
        ("HMAC_KEY=§ JWT=§ secret_key_base: § invalid api key: § port=1", "port=1"),
        ("keytool -storepass § --from-literal=a=§ --key § ldapsearch -x -w § -b dc=x", "-b dc=x"),
        ("sent AUTH § and X-Auth-Token: § but token '§' is revoked", "is revoked"),
        ("redirect to a%26password%3D§%26port%3D1 failed", "%26port%3D1 failed"),
        ("post to https://discord.com/api/webhooks/12/§ failed", "failed"),
        ("syntax error in CREATE USER a IDENTIFIED BY '§'", "syntax error"),
        (
            'Job "a" is invalid: spec.template: Invalid value: core.PodTemplateSpec{Env:{"§"}}: field is immutable',
            "spec.template: Invalid value: ***: field is immutable",
        ),
        ('env[0].value: Invalid value: "§": may not be set with valueFrom', "may not be set with valueFrom"),
        ('may not change {"name":"A","value":"§"} Args:[]string{"§"} EnvVar{Name:A,Value:§,ValueFrom:nil}', "change"),
    ]
]


def pod_spec():
    container = {
        "name": "app",
        "image": "registry.example/app:1",
        "command": ["run", CANARY],
        "args": [f"--password={CANARY}"],
        "env": [{"name": "PASSWORD", "value": CANARY}, {"name": "RELEASE_VERSION", "value": "2.0"}],
    }
    probed = container | {
        "livenessProbe": {"exec": {"command": ["check", CANARY]}},
        "readinessProbe": {
            "httpGet": {"port": 80, "path": f"/?token={CANARY}", "httpHeaders": [{"name": "Auth", "value": CANARY}]}
        },
        "lifecycle": {"preStop": {"exec": {"command": ["leave", CANARY]}}},
    }
    volumes = [
        {"name": "csi", "csi": {"driver": "csi.example", "volumeAttributes": {"key": CANARY}}},
        {"name": "flex", "flexVolume": {"driver": "example/cifs", "options": {"password": CANARY}}},
    ]
    return {"containers": [probed], "initContainers": [container | {"name": "init"}], "volumes": volumes}


def _object(api_version, kind, namespace=NAMESPACE, **fields):
    metadata = {"name": "planted", "annotations": _ANNOTATIONS} | ({"namespace": namespace} if namespace else {})
    return {"apiVersion": api_version, "kind": kind, "metadata": metadata, **fields}


def _workload(**pod_fields):
    labels = {"app": "planted"}
    template = {"metadata": {"labels": labels, "annotations": _ANNOTATIONS}, "spec": pod_spec() | pod_fields}
    return {"selector": {"matchLabels": labels}, "template": template}


_OLM = "operators.coreos.com/v1alpha1"
_ENDED = {
    "name": "app",
    "state": {"waiting": {"reason": "RunContainerError", "message": f'exec: "run {CANARY}": not found'}},
    "lastState": {"terminated": {"exitCode": 1, "message": f"cannot open u:{CANARY}@tcp(db:3306)/shop"}},
}
_SUCCEEDED = {"name": "init", "state": {"terminated": {"exitCode": 0, "message": CANARY}}}

# Of a kind that rolltrace does not know.
UNKNOWN_SPEC = {
    "password": CANARY,
    "name": CANARY,
    "users": [{"name": "ann", "token": CANARY}],
    "auth": {"secretName": "login", "key": CANARY, "passwordRef": {"name": "login", "default": CANARY}},
    "values": {"secretName": CANARY, "tokenRef": {"name": CANARY}},
    "template": {"spec": {"containers": [{"args": [CANARY], "env": [{"name": "A", "value": CANARY}]}]}},
    "replicas": 3,
    "paused": CANARY,
}
UNKNOWN_STATUS = {
    "phase": "Failed",
    "state": CANARY,
    "connectionString": CANARY,
    "atProvider": {"token": CANARY, "outputs": [{"name": "password", "value": CANARY}]},
    "message": f"login failed: password={CANARY}",
    "conditions": [{"type": "Ready", "status": "False", "message": f"cannot clone {_URL}", "detail": CANARY}],
}

PLANTED = [
    _object("db.example/v1", "Database", spec=UNKNOWN_SPEC, status=UNKNOWN_STATUS, data={"key": CANARY}),
    _object("v1", "Secret", data={"password": ENCODED}, stringData={"token": CANARY}),
    _object("v1", "ConfigMap", data={"password": CANARY}, binaryData={"key": ENCODED}),
    _object("v1", "ServiceAccount"),
    _object(
        "v1", "Pod", spec=pod_spec(), status={"containerStatuses": [_ENDED], "initContainerStatuses": [_SUCCEEDED]}
    ),
    *(_object("apps/v1", kind, spec=_workload()) for kind in ("Deployment", "ReplicaSet", "DaemonSet", "StatefulSet")),
    _object("batch/v1", "Job", spec={"template": _workload(restartPolicy="Never")["template"]}),
    _object(
        "v1",
        "Event",
        involvedObject={"kind": "Pod", "namespace": NAMESPACE, "name": "planted"},
        type="Warning",
        message=f"cannot clone {_URL}. Exec lifecycle hook ([leave {CANARY}]) for Container app failed",
    ),
    _object(_OLM, "Subscription", spec={"name": "planted", "config": {"env": [{"name": "KEY", "value": CANARY}]}}),
    _object(_OLM, "InstallPlan", status={"plan": [{"resource": {"kind": "Secret", "manifest": CANARY}}]}),
    _object(_OLM, "ClusterServiceVersion", spec={"install": {"spec": {"deployments": [{"spec": _workload()}]}}}),
    _object("config.openshift.io/v1", "ClusterVersion", "", spec={"upstream": _URL}),
    _object("helm.toolkit.fluxcd.io/v2", "HelmRelease", spec={"suspend": True, "values": {"password": CANARY}}),
    _object("argoproj.io/v1alpha1", "Application", spec={"source": {"helm": {"values": CANARY}}}),
    _object("oauth.openshift.io/v1", "OAuthClient", "", secret=CANARY),
    _object("route.openshift.io/v1", "Route", spec={"tls": {"key": CANARY}}),
    _object("imageregistry.operator.openshift.io/v1", "Config", "", spec={"httpSecret": CANARY}),
]

# What only files hold: manifests that are malformed, or whose kind is not served.
UNSTORABLE = [
    _object("v1", "Pod", spec={"containers": [{"env": {"PASSWORD": CANARY}, "command": CANARY}]}),
    _object("batch/v1", "CronJob", spec={"jobTemplate": {"spec": _workload()}}),
    _object(
        "apiextensions.k8s.io/v1",
        "CustomResourceDefinition",
        spec={"versions": [{"name": "v1", "schema": {"openAPIV3Schema": {"default": CANARY}}}]},
    ),
]
