"""Finds what an App or a token is not allowed to do, before a verdict gets stuck on it."""

from curvebench_server.github_api.client import GitHubError, Remote

_LEVELS = ("read", "write", "admin")

_OF_AN_APP = {"checks": "write", "pull_requests": "write", "contents": "read"}
_FOR_WEBHOOKS = {"issues": "read"}
"""Without it, an App can't subscribe to comments."""

# GitHub doesn't tell what a fine-grained token may do, so each write is tried with a request that
# can't take effect. It gets a 422 if it is allowed, and a 403 or a 404 if not.
_TRIALS = {
    "Commit statuses (write)": (f"statuses/{'0' * 40}", {"state": "pending"}),
    "Pull requests (write)": ("pulls", {}),
}


def missing_permissions(remote: Remote) -> list[str]:
    """Return their names as GitHub's settings give them."""
    if remote.link.token:
        return [name for name, trial in _TRIALS.items() if not _may_post(remote, *trial)]
    granted = remote.installation().permissions
    needed = _OF_AN_APP | (_FOR_WEBHOOKS if remote.link.webhook_secret else {})
    return [
        f"{name.replace('_', ' ').capitalize()} ({level})"
        for name, level in needed.items()
        if granted.get(name) not in _LEVELS[_LEVELS.index(level) :]
    ]


def _may_post(remote: Remote, path: str, body: dict[str, str]) -> bool:
    try:
        remote.send("POST", path, body)
    except GitHubError as error:
        if error.status not in (403, 404, 422):
            raise
        return error.status == 422
    return True
