import pytest
from yarl import URL

from models.errors import InputError
from streamer.sources.cluster.access.proxies import proxy_for

PROXY = "http://proxy.example:3128"


@pytest.mark.parametrize(
    ("host", "no_proxy", "direct"),
    [
        ("api.shop.example", "", False),
        ("api.shop.example", "*", True),
        ("api.shop.example", "other.example, SHOP.example", True),
        ("api.shop.example", ".shop.example", True),
        ("shop.example", ".shop.example", False),
        ("api.workshop.example", "shop.example", False),
        ("api.shop.example", "api.shop.example:6443", True),
        ("api.shop.example", "api.shop.example:443", False),
        ("192.0.2.7", "192.0.2.0/24", True),
        ("192.0.2.7", "198.51.100.0/24", False),
        ("[2001:db8::1]", "2001:db8::/32", True),
        ("localhost", "", True),
    ],
)
def test_no_proxy(host, no_proxy, direct):
    chosen = proxy_for(URL(f"https://{host}:6443"), "", {"https_proxy": PROXY, "NO_PROXY": no_proxy})
    assert chosen == (None if direct else URL(PROXY))


def test_the_kubeconfigs_proxy_ignores_no_proxy():
    assert proxy_for(URL("https://api.example"), PROXY, {"NO_PROXY": "*"}) == URL(PROXY)


def test_socks_is_refused_by_name():
    with pytest.raises(InputError, match="only HTTP and HTTPS proxies"):
        proxy_for(URL("https://api.example"), "socks5://proxy.example:1080", {})
