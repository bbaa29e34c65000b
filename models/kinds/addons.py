"""Custom kinds with a reference that convention would miss, or would read the wrong way round."""

from models.kinds.profile import Field, Keep, Kind
from models.objects import addons
from models.relations import Relation

_CUSTOM_KINDS = (
    Kind(
        "Certificate",
        "cert-manager.io",
        "certificates",
        True,
        None,
        ("cert",),
        Keep.FIELDS,
        (Field("spec.secretName", "Secret", Relation.REQUESTS, True),),
    ),
    Kind(
        "ExternalSecret",
        "external-secrets.io",
        "externalsecrets",
        True,
        addons.ExternalSecret,
        ("es",),
        Keep.FIELDS,
        (Field("secretName", "Secret", Relation.REQUESTS, True),),
    ),
    # `secretStoreRef` names no group. With these, it is an edge even if the evidence has no store and no CRD.
    Kind("SecretStore", "external-secrets.io", "secretstores", True),
    Kind("ClusterSecretStore", "external-secrets.io", "clustersecretstores", False),
)
# Each keeps its group in its name, which is how rules and the report know a custom resource.
PROFILES = tuple(kind._replace(qualified=True) for kind in _CUSTOM_KINDS)
