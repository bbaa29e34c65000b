import msgspec
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from models.objects.meta import Dated
from models.objects.times import Time
from models.scrubbing import scrub, scrub_output
from tests.support.canaries import CANARY, LEAKS

ORDINARY = [
    'MountVolume.SetUp failed for volume "api-token" : secret "db-password" not found',
    'failed to get secret "db-password": not found',
    "couldn't find key password in Secret shop/db-password",
    "cannot get secret: shop/db-2",
    'ErrorGettingSecret: secrets "db" not found',
    "ExpiredToken: The security token included in the request is expired",
    'Readiness probe failed: Get "http://10.1.2.3:8081/healthz": dial tcp 10.1.2.3:8081: connect: connection refused',
    "Access denied for user 'shop'@'10.1.2.3' (using password: YES)",
    'FATAL: password authentication failed for user "shop"',
    "failed to authorize: failed to fetch anonymous token: unexpected status: 401 Unauthorized",
    "failed to fetch oauth token: 403 Forbidden",
    "pull access denied, repository does not exist or may require authorization: server message: insufficient_scope",
    "invalid username/password: unauthorized: authentication required",
    "no basic auth credentials",
    "invalid bearer token, service account token has been invalidated",
    'failed calling webhook "a.example": Post "https://hook.shop.svc:443/mutate?timeout=10s": no endpoints available',
    'Failed to pull image "registry.example:5000/shop/api:1.4@sha256:0123abcd": manifest unknown',
    "reading docker://mirror:5000/shop/api:1.4@sha256:0123abcd failed",
    "cannot fetch https://git.example:8443/shop/config@main, at main@sha1:0123abcd",
    'User "oidc:ann@example.com" cannot list resource "secrets"',
    'User "system:serviceaccount:vault-auth:default" cannot get resource "pods"',
    'exec: "/app/server": stat /app/server: no such file or directory',
    "0/3 nodes are available: 3 node(s) had untolerated taint {dedicated: gpu}.",
    "exceeded quota: compute, requested: count/secrets=1,limits.cpu=2, used: limits.cpu=3, limited: limits.cpu=4",
    ".spec.securityContext.fsGroup: Invalid value: []int64{1001}: 1001 is not an allowed group",
    'spec.selector: Invalid value: v1.LabelSelector{MatchLabels:map[string]string{"app":"a"}}: field is immutable',
    "mkdir -p data failed; psql -p 5432 -port 1 failed; the --password flag is required",
    'DB_PASSWORD="" and automountServiceAccountToken=false',
    "KeyError: 'DB_PASSWORD'",
    "ERR AUTH failed; syntax error near unexpected token 'else'; etcdctl --key /etc/tls/tls.key",
    "panic: API_KEY: not set; SECRET_KEY is required",
    "is the server running? Check it",
]


@pytest.mark.parametrize(("text", "kept"), LEAKS)
def test_the_credential_goes_and_the_deciding_words_stay(text, kept):
    assert CANARY in text
    assert CANARY not in scrub(text)
    assert kept in scrub(text)
    assert scrub(scrub(text)) == scrub(text)


@pytest.mark.parametrize("text", ORDINARY)
def test_an_ordinary_message_is_left_whole(text):
    assert scrub(text) == text


@settings(derandomize=True, max_examples=200)
@given(st.text("abXY019/+=@:#?!$%^*-_.~", max_size=12), st.text("abXY019/+=#!$%^*-_.~", max_size=12))
def test_a_password_may_hold_signs(start, end):
    password = f"{start}Q7q{end}".replace("://", "")
    for form in ("postgres://u:{}@db/shop", "u:x{}@tcp(db:3306)/shop", "Server=db;Password={};Encrypt=true"):
        assert "Q7q" not in scrub(f"cannot open {form.format(password)} in time")


@pytest.mark.parametrize("sign", ["=", " = ", " => ", '":"', '\\": \\"'])
@pytest.mark.parametrize(
    "key", ["passphrase", "Credentials", "signature", "API key provided", "secret_key_base", "JWT"]
)
def test_the_quick_check_lets_each_ending_of_a_key_through(key, sign):
    assert CANARY not in scrub(f"cannot start with {key}{sign}{CANARY}")


def test_long_output_keeps_its_start_and_its_end():
    output = scrub_output(f"panic: no config\n{'frame ' * 900}password={CANARY}\nexit status 2")

    assert len(output) <= 2048
    assert output.startswith("panic: no config") and output.endswith("password=***\nexit status 2")
    assert scrub_output(output) == output


def test_a_new_struct_scrubs_its_text_without_being_told_to():
    class Sync(Dated, frozen=True):
        name: str = ""
        last_error: str = ""
        at: Time | None = None

    written = b'{"name": "token=a1", "lastError": "token=a1", "at": "0001-01-01T00:00:00Z"}'

    assert msgspec.json.decode(written, type=Sync) == Sync("token=a1", "token=***", None)
    assert Sync(last_error="token=a1").last_error == "token=***"
