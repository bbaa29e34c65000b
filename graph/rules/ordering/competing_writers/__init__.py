"""Two controllers or requests keep overwriting the same object."""

from graph.engine.rule import Explanation

ABOUT = Explanation(
    name="competing-writers",
    title="Two controllers or requests keep overwriting the same object",
    mechanism="""For example, a release renames a CredentialsRequest and nothing removes the old one. Both now ask for
    the same Secret, and each overwrites or locks out the other. The same can happen with cert-manager Certificates,
    ExternalSecrets, and Services that ask for a serving certificate.""",
    evidence="""The Secret that each request names. It is an error if the Secret keeps changing owner. A fight between
    managers needs a stream, with `managedFields` or an audit log.""",
    remedy="""Keep one owner: take the field out of one manifest, or remove the stray operator or request. Deleting a
    request can delete its Secret, so check that the other one makes it again.""",
    false_alarms="""These give no finding: CredentialsRequests for different clouds, ExternalSecrets that merge, the
    short overlap of a rename, and one controller that changes its own value.""",
)
