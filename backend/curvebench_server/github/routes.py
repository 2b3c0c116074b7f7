import hashlib
import hmac
from typing import IO, Annotated
from urllib.parse import parse_qs

from fastapi import APIRouter, Header, HTTPException, Request
from fastapi.concurrency import run_in_threadpool
from pydantic import BaseModel, Field
from sqlalchemy import select, update

from curvebench_common.errors import UserError
from curvebench_server.github import inbox
from curvebench_server.github_api import payloads
from curvebench_server.github_api.models import GitHubLink
from curvebench_server.review.pulls.tracking import actor
from curvebench_server.server import Server, ThisServer
from curvebench_server.storage.base import now
from curvebench_server.storage.keys import KeyProblem
from curvebench_server.web.limits import spooled_body

router = APIRouter(prefix="/github", tags=["github"])

MAX_WEBHOOK_BYTES = 25 << 20

_EVENTS = ("push", "pull_request", "issue_comment", "check_run", "check_suite", "merge_group")


class Receipt(BaseModel):
    queued: int = Field(description="0 for a repeated delivery, or one of no interest.")


@router.post("/webhook", status_code=202, max_body_size=MAX_WEBHOOK_BYTES)
async def receive_webhook(
    request: Request,
    server: ThisServer,
    event: Annotated[str, Header(alias="X-GitHub-Event")] = "",
    delivery: Annotated[str, Header(alias="X-GitHub-Delivery", max_length=200)] = "",
    signature: Annotated[str, Header(alias="X-Hub-Signature-256")] = "",
) -> Receipt:
    """Store the news and answer. The signature stands in for a token."""
    async with spooled_body(request, server.settings.data) as body:
        queued = await run_in_threadpool(_take, server, body, event, delivery, signature)
    return Receipt(queued=queued)


def _take(server: Server, file: IO[bytes], event: str, delivery: str, signature: str) -> int:
    with server.database.reading() as db:
        links = db.scalars(select(GitHubLink).where(GitHubLink.webhook_secret.is_not(None))).all()
    fitting = [link for link in links if _signed(server, link, file, signature)]
    if not fitting:
        raise HTTPException(401, "The signature fits no project's webhook secret.")
    if event not in _EVENTS:
        return 0
    file.seek(0)
    hook = _parse(body := file.read())
    news = _news(event, hook, delivery or hashlib.sha256(body).hexdigest())
    if not (news and hook.repository):
        return 0
    queued = 0
    for link in (link for link in fitting if _is_about(link, hook.repository)):
        with server.database.writing() as db:
            queued += inbox.enqueue(db, link.project_id, news)
            if link.repository != hook.repository.full_name:  # a poll takes over the new name
                own = update(GitHubLink).filter_by(project_id=link.project_id)
                db.execute(own.values(poll_at=now()))
    return queued


def _is_about(link: GitHubLink, repository: payloads.Named) -> bool:
    """A repository keeps its id when it is renamed, and another may then take its name."""
    if link.repository_id and repository.id:
        return link.repository_id == repository.id
    return link.repository.lower() == repository.full_name.lower()


def _signed(server: Server, link: GitHubLink, body: IO[bytes], signature: str) -> bool:
    try:
        secret = server.keys.decrypt(link.webhook_secret or "")
    except KeyProblem:  # the project shows this, and a poll fetches the news once it is mended
        return False
    code = hmac.new(secret.encode(), digestmod="sha256")
    body.seek(0)
    while chunk := body.read(1 << 20):
        code.update(chunk)
    expected = f"sha256={code.hexdigest()}"
    return hmac.compare_digest(expected.encode(), signature.encode(errors="replace"))


def _parse(body: bytes) -> payloads.Webhook:
    try:
        if body.startswith(b"payload="):  # a form, which is the default of a repository's webhook
            return payloads.Webhook.model_validate_json(parse_qs(body.decode())["payload"][0])
        return payloads.Webhook.model_validate_json(body)
    except (ValueError, KeyError):
        raise UserError("The body is not one of GitHub's events.") from None


def _news(event: str, hook: payloads.Webhook, delivery: str) -> inbox.News | None:
    sender = hook.sender.login if hook.sender else payloads.GHOST
    if event == "pull_request" and hook.pull_request:
        return inbox.News(delivery, "pull", {"number": hook.pull_request.number})
    if event == "issue_comment" and hook.comment and hook.action == "created":
        return inbox.command_news(hook.comment)
    if event == "push" and hook.after and hook.ref and hook.ref.startswith("refs/heads/"):
        branch = hook.ref.removeprefix("refs/heads/")
        push = {"branch": branch, "commit": hook.after, "pusher": actor(sender)}
        return inbox.News(delivery, "push", push)
    if event == "merge_group" and (group := hook.merge_group):
        branch = group.head_ref.removeprefix("refs/heads/")
        push = {"branch": branch, "commit": group.head_sha, "pusher": actor(sender)}
        return inbox.News(delivery, "push", push)
    if hook.action == "rerequested" and (asked := hook.check_run or hook.check_suite):
        return inbox.News(delivery, "rerun", {"commit": asked.head_sha, "login": sender})
    return None
