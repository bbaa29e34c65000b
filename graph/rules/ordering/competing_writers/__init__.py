"""Two owners target one object."""

from graph.engine.rule import Explanation

ABOUT = Explanation(
    name="competing-writers",
    title="Two owners target one object",
    mechanism="""Two CredentialsRequests, Certificates, ExternalSecrets or serving-certificate Services name one Secret,
    and overwrite each other. This happens when a release renames one, and the old one stays.""",
    evidence="""The Secret that each request names. It is an error if the Secret keeps changing owner. A fight between
    managers needs a stream, with `managedFields` or an audit log.""",
    remedy="""Keep one owner: take the field out of one manifest, or remove the stray operator or request. Deleting a
    request can delete its Secret, so check that the other one makes it again.""",
    false_alarms="""These give no finding: CredentialsRequests for different clouds, ExternalSecrets that merge, the
    short overlap of a rename, and one controller that changes its own value.""",
)
