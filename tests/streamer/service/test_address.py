import pytest

from models.errors import InputError
from streamer.service.address import parse_address


@pytest.mark.parametrize(
    ("text", "address"),
    [("8080", "127.0.0.1:8080"), (":8080", "127.0.0.1:8080"), ("0.0.0.0:80", "0.0.0.0:80"), ("[::1]:80", "[::1]:80")],
)
def test_only_a_host_that_is_spelled_out_leaves_loopback(text, address):
    assert str(parse_address(text)) == address


@pytest.mark.parametrize("text", ["", "localhost", "65536", "::1:80", "http://localhost:80"])
def test_anything_else_is_refused(text):
    with pytest.raises(InputError, match="is not"):
        parse_address(text)
