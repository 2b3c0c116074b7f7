"""Comments that are edited in place, and never doubled."""

from curvebench_server.github_api import payloads
from curvebench_server.github_api.client import GitHubError, Remote


def write_comment(
    remote: Remote, number: int, topic: str, text: str, known: int | None = None
) -> int:
    """Return the id of our comment on this topic.

    It is looked for before it is made: GitHub may have taken one whose reply never reached us.
    """
    marker = f"<!-- curvebench: {topic} -->\n"
    body = {"body": marker + text}
    if known:
        try:
            return remote.send("PATCH", f"issues/comments/{known}", body)
        except GitHubError as error:
            if error.status != 404:  # someone deleted it
                raise
    for comment in remote.pages(payloads.Comment, f"issues/{number}/comments"):
        if comment.author == remote.link.login and (comment.body or "").startswith(marker):
            return remote.send("PATCH", f"issues/comments/{comment.id}", body)
    return remote.send("POST", f"issues/{number}/comments", body)
