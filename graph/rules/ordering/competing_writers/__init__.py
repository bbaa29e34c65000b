"""Two owners target one object."""

from graph.engine.rule import Explanation

ABOUT = Explanation(
    name="competing-writers",
    title="Two owners target one object",
    mechanism="""Two CredentialsRequests, cert-manager Certificates, ExternalSecrets or serving-certificate Services
    name the same Secret, so each overwrites or locks out the other. It happens when a release renames the request
    and nothing removes the old one.""",
    evidence="""The target that each request declares, so a snapshot shows it, and the Secret need not be readable.
    Where the Secret is seen to change hands again and again, the finding is an error. A fight between field managers
    shows in the object's successive states, and in its `managedFields` or an audit log.""",
    remedy="""Keep one owner: take a contested field out of one writer's manifest, or remove the stray operator or
    request. Deleting a CredentialsRequest also deletes its Secret, as can deleting a Certificate or an
    ExternalSecret that owns it, so check that the remaining one makes it anew. The finding says which request is the
    older, and picks one to keep only if the release does.""",
    false_alarms="""CredentialsRequests for different cloud providers share a Secret by design, and ExternalSecrets
    that merge into one do not own it; neither gives a finding. Nor does the short overlap of a rename, or one
    controller that sets replicas or labels back and forth.""",
)
