"""Common add-ons whose objects ask for a Secret, where convention would read the name as a need."""

from models.kinds.profile import Field, Keep, Kind
from models.objects import addons
from models.relations import Relation

PROFILES = (
    Kind(
        "Certificate",
        "cert-manager.io",
        "certificates",
        True,
        None,
        ("cert",),
        Keep.FIELDS,
        (Field("spec.secretName", "Secret", Relation.REQUESTS, True),),
        qualified=True,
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
        qualified=True,
    ),
    # `secretStoreRef` names no group. With these, it is an edge even if the evidence has no store and no CRD.
    Kind("SecretStore", "external-secrets.io", "secretstores", True, qualified=True),
    Kind("ClusterSecretStore", "external-secrets.io", "clustersecretstores", False, qualified=True),
)
