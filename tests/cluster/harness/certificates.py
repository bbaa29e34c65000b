"""A throwaway certificate authority."""

from datetime import UTC, datetime, timedelta
from ipaddress import ip_address
from pathlib import Path
from typing import NamedTuple

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.x509.oid import NameOID

# A name in the server's certificate that resolves nowhere, for tests of `tls-server-name`.
SERVER_NAME = "api.cluster.invalid"
_USAGES = ("content_commitment", "key_encipherment", "data_encipherment", "key_agreement", "crl_sign")


class Pair(NamedTuple):
    certificate: Path
    key: Path


class Authority:
    def __init__(self, directory):
        self._directory = directory
        self._key = ec.generate_private_key(ec.SECP256R1())
        self._name = _name("test-authority")
        unused = dict.fromkeys((*_USAGES, "encipher_only", "decipher_only"), False)
        usage = x509.KeyUsage(digital_signature=True, key_cert_sign=True, **unused)
        self.own = self._sign("ca", self._name, self._key, x509.BasicConstraints(True, None), usage)

    def server(self):
        names = [x509.IPAddress(ip_address("127.0.0.1")), x509.DNSName(SERVER_NAME)]
        key = ec.generate_private_key(ec.SECP256R1())
        return self._sign("server", _name("server"), key, x509.SubjectAlternativeName(names))

    def client(self, user, *groups):
        return self._sign(f"client-{user}", _name(user, *groups), ec.generate_private_key(ec.SECP256R1()))

    def _sign(self, stem, subject, key, *extensions):
        now = datetime.now(UTC)
        builder = (
            x509.CertificateBuilder(self._name, subject, key.public_key(), x509.random_serial_number())
            .not_valid_before(now - timedelta(days=1))
            .not_valid_after(now + timedelta(days=30))
            .add_extension(x509.SubjectKeyIdentifier.from_public_key(key.public_key()), critical=False)
            .add_extension(x509.AuthorityKeyIdentifier.from_issuer_public_key(self._key.public_key()), critical=False)
        )
        for extension in extensions:
            builder = builder.add_extension(extension, critical=True)
        pair = Pair(self._directory / f"{stem}.crt", self._directory / f"{stem}.key")
        pem = serialization.Encoding.PEM
        pair.certificate.write_bytes(builder.sign(self._key, hashes.SHA256()).public_bytes(pem))
        # The API server cannot take a public key from an elliptic key in PKCS #8.
        layout = serialization.PrivateFormat.TraditionalOpenSSL
        pair.key.write_bytes(key.private_bytes(pem, layout, serialization.NoEncryption()))
        return pair


def _name(common, *groups):
    organizations = [x509.NameAttribute(NameOID.ORGANIZATION_NAME, group) for group in groups]
    return x509.Name([*organizations, x509.NameAttribute(NameOID.COMMON_NAME, common)])
