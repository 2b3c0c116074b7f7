"""One private repository on a fake GitHub, on loopback: its REST API, its git, and its webhooks.

Its git serves that repository under any name, and under `public/` to anyone.
"""

import base64
import hmac
import json
import os
import re
import subprocess
import threading
import time
import uuid
from datetime import UTC, datetime
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import count
from urllib.parse import parse_qsl, unquote, urlencode, urlsplit

import jwt
from cryptography.hazmat.primitives import serialization
from cryptography.hazmat.primitives.asymmetric import rsa

from tests.support.github_schema import check_request, conforming

NAME = "lab/firmware"
TOKEN = "fake-personal-token"
WEBHOOK_SECRET = "fake-webhook-secret"
APP_ID = "4711"
PERMISSIONS = {"owner": "admin", "writer": "write", "triager": "read", "stranger": "none"}

_PAGE = 2
"""Far below GitHub's, so that every list is paged."""


class Refusal(Exception):
    def __init__(self, status, message="", **headers):
        self.reply = (
            status,
            {"message": message},
            {k.replace("_", "-"): v for k, v in headers.items()},
        )


@cache
def _app_key():
    return rsa.generate_private_key(65537, 2048)


def _now():
    return datetime.now(UTC).strftime("%Y-%m-%dT%H:%M:%SZ")


class FakeGitHub:
    """Serves during a `with` block. Set `deliver` to a function of body and headers for webhooks.

    A request that breaks the schema or a limit is refused, and fails the block at its end.
    """

    def __init__(self, repository):
        self.repository = repository
        self.name, self.id = NAME, 1
        self.private = True
        self.granted = {"contents": "read", "issues": "read"}
        """What the token or the App may do."""
        self.granted |= dict.fromkeys(("checks", "statuses", "pull_requests"), "write")
        self.locked = False
        """Whether comments are refused, as on a locked conversation."""
        self.git_requests = []
        """The path of each, and whether it had credentials."""
        self.deliver = None
        self.outage = None
        """A Refusal with which to answer all of the API."""
        self.lose_next_comment_reply = False
        self.pulls, self.comments, self.events, self.check_runs = {}, {}, {}, {}
        self.statuses, self.requests, self.faults = [], [], []
        self.tokens = {TOKEN: "bench-account"}
        self._ids = count(3_000_000_000)  # GitHub's are beyond 32 bits
        self._key = None

    def __enter__(self):
        self._http = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._http.github = self
        self.url = f"http://127.0.0.1:{self._http.server_port}"
        threading.Thread(target=self._http.serve_forever, args=(0.05,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._http.shutdown()
        self._http.server_close()
        assert not self.faults

    def link(self, app=False, **more):
        """Return the `github` field of a new project."""
        way = {"app_id": APP_ID, "app_key": self.app_key()} if app else {"token": TOKEN}
        return {"repository": NAME, "webhook_secret": WEBHOOK_SECRET, **way, **more}

    def app_key(self):
        self._key = _app_key()
        form = serialization.Encoding.PEM, serialization.PrivateFormat.TraditionalOpenSSL
        return self._key.private_bytes(*form, serialization.NoEncryption()).decode()

    # What people do

    def push(self, branch, sha):
        """A `sha` of None deletes the branch."""
        ref = f"refs/heads/{branch}"
        self.repository.git("update-ref", *((ref, sha) if sha else ("-d", ref)))
        fields = {"ref": ref, "after": sha or "0" * 40, "deleted": sha is None}
        return self._hook("push", "WebhookPush", "writer", **fields)

    def open_pull(self, sha, base="main", fork=False, title="Change", author="writer"):
        number = len(self.pulls) + 1
        self.pulls[number] = {
            "number": number,
            "state": "open",
            "title": title,
            "html_url": f"{self.url}/{NAME}/pull/{number}",
            "user": {"login": author},
            "labels": [],
            "head": {"ref": f"topic-{number}", "repo": {"id": 2 if fork else 1}},
            "base": {"ref": base, "sha": "0" * 40, "repo": {"id": 1}},  # as stale as can be
        }
        self.events[number] = []
        self.push_to_pull(number, sha, "opened")
        return number

    def push_to_pull(self, number, sha, action="synchronize"):
        head = self.pulls[number]["head"]
        head["sha"] = sha
        self.repository.git("update-ref", f"refs/pull/{number}/head", sha)
        if head["repo"]["id"] == 1:
            self.push(head["ref"], sha)
        return self.change_pull(number, action)

    def change_pull(self, number, action, by="writer", **fields):
        self.pulls[number] |= fields | {"updated_at": _now()}
        model = f"WebhookPullRequest{action.title()}"
        moved = {"after": self.pulls[number]["head"]["sha"]} if action == "synchronize" else {}
        fields = {"action": action, "number": number, "pull_request": self.pulls[number]}
        return self._hook("pull_request", model, by, **fields, **moved)

    def label(self, number, name, by):
        event = {"id": next(self._ids), "event": "labeled", "actor": {"login": by}}
        self.events[number].append(event | {"label": {"name": name}})
        self.change_pull(number, "labeled", by, labels=[{"name": name}])

    def comment(self, number, body, by):
        made = next(self._ids)
        comment = self.comments[made] = {
            "id": made,
            "body": body,
            "user": {"login": by},
            "html_url": f"{self.url}/{NAME}/pull/{number}#issuecomment-{made}",
            "created_at": _now(),
            "updated_at": _now(),
        }
        fields = {"action": "created", "comment": comment, "issue": {"number": number}}
        self._hook("issue_comment", "WebhookIssueCommentCreated", by, **fields)
        return comment

    def enqueue(self, number, on, event="merge_group"):
        """Merge a pull request onto a commit, as the merge queue does. Return branch and hash."""
        git, pull = self.repository.git, self.pulls[number]
        git("checkout", "--quiet", "--force", "--detach", on)
        git("merge", "--quiet", "--no-ff", "--no-edit", pull["head"]["sha"])
        sha, base = git("rev-parse", "HEAD"), pull["base"]["ref"]
        git("checkout", "--quiet", "--force", "main")
        branch = f"gh-readonly-queue/{base}/pr-{number}-{on}"
        if event == "push":
            self.push(branch, sha)
            return branch, sha
        git("update-ref", f"refs/heads/{branch}", sha)
        group = {"head_sha": sha, "head_ref": f"refs/heads/{branch}", "base_sha": on}
        fields = {"action": "checks_requested", "merge_group": group}
        self._hook(event, "WebhookMergeGroupChecksRequested", "writer", **fields)
        return branch, sha

    def rerun(self, sha, by, event="check_run"):
        """The button on one check, or with `check_suite` that on all of an App's."""
        model = f"Webhook{event.title().replace('_', '')}Rerequested"
        return self._hook(event, model, by, action="rerequested", **{event: {"head_sha": sha}})

    def _hook(self, event, model, sender, **fields):
        fields |= {
            "repository": {"id": self.id, "full_name": self.name},
            "sender": {"login": sender},
        }
        if self.deliver:
            body = json.dumps(conforming(model, fields)).encode()
            self.last_webhook = body, signed(event, body)
            return self.deliver(*self.last_webhook).raise_for_status()
        return None

    # What people see

    def thread(self, number):
        return [c for c in list(self.comments.values()) if f"/pull/{number}#" in c["html_url"]]

    def ours(self, number):
        """Return the bodies of the comments that Curvebench wrote."""
        return [c["body"] for c in self.thread(number) if c["user"]["login"] not in PERMISSIONS]

    def gate(self, sha, name="curvebench/demo"):
        """Return what a branch's protection would see of a commit."""
        runs = [
            r for r in list(self.check_runs.values()) if (r["head_sha"], r["name"]) == (sha, name)
        ]
        seen = [run.get("conclusion") or run["status"] for run in runs]
        seen += [s["state"] for s in self.statuses if (s["sha"], s["context"]) == (sha, name)]
        return seen[-1] if seen else None

    # The API

    def answer(self, method, url, token, body):
        self.requests.append(f"{method} {url.path}")
        if self.outage:
            raise self.outage
        path = unquote(url.path)
        if self.name != NAME and (old := re.fullmatch(f"/repos/{NAME}(/.*)?", path)):
            moved = url._replace(path=f"/repositories/{self.id}{old[1] or ''}").geturl()
            raise Refusal(301 if method == "GET" else 307, Location=self.url + moved)
        path = re.sub(f"^/(repos/{self.name}|repositories/{self.id})(?=/|$)", "", path)
        if path.startswith(("/app", "/installation")):
            return 200, self._answer_app(f"{method} {path}", token), {}
        if token not in self.tokens:
            raise Refusal(401, "Bad credentials")
        if method != "GET":
            return 201 if method == "POST" else 200, self._write(method, path, token, body), {}
        model, found = self._read(path, self.tokens[token], query := dict(parse_qsl(url.query)))
        if not isinstance(found, list):
            return 200, conforming(model, found), {}
        start = (int(query.get("page", 1)) - 1) * _PAGE
        following = urlencode(query | {"page": start // _PAGE + 2})
        link = {"Link": f'<{self.url}{url.path}?{following}>; rel="next"'}
        page = [conforming(model, item) for item in found[start : start + _PAGE]]
        return 200, page, link if found[start + _PAGE :] else {}

    def _answer_app(self, request, token):
        try:
            claims = jwt.decode(token, self._key.public_key(), ["RS256"], issuer=APP_ID)
        except jwt.PyJWTError:
            raise Refusal(401, "A JSON web token could not be decoded") from None
        assert claims["iat"] < time.time() < claims["exp"] <= time.time() + 600
        if request == "GET /app":
            return conforming("Integration", {"slug": "bench-app"})
        if request == "GET /installation":
            return conforming("Installation", {"id": 77, "permissions": self.granted})
        assert request == "POST /app/installations/77/access_tokens"
        token = f"fake-installation-token-{next(self._ids)}"
        self.tokens[token] = "bench-app[bot]"
        return conforming("InstallationToken", {"token": token})

    def _read(self, path, login, query):
        match path.split("/")[1:]:
            case []:
                own = {
                    "id": self.id,
                    "full_name": self.name,
                    "private": self.private,
                    "clone_url": f"{self.url}/git/{self.name}.git",
                }
                return "FullRepository", own
            case ["user"] if not login.endswith("[bot]"):
                return "PublicUser", {"login": login}
            case ["pulls"]:
                assert (query["sort"], query["direction"]) == ("updated", "desc")
                pulls = sorted(self.pulls.values(), key=lambda pull: pull["updated_at"])
                return "PullRequestSimple", [
                    pull for pull in pulls[::-1] if query["state"] in ("all", pull["state"])
                ]
            case ["pulls", number] if int(number) in self.pulls:
                return "PullRequest", self.pulls[int(number)]
            case ["issues", "comments"]:
                recent = [
                    c for c in list(self.comments.values()) if c["updated_at"] >= query["since"]
                ]
                return "IssueComment", recent
            case ["issues", number, "comments"]:
                return "IssueComment", self.thread(int(number))
            case ["issues", number, "events"]:
                return "LabeledIssueEvent", self.events[int(number)]
            case ["collaborators", user, "permission"] if user in PERMISSIONS:
                return "RepositoryCollaboratorPermission", {"permission": PERMISSIONS[user]}
        raise Refusal(404, "Not Found")

    def _write(self, method, path, token, body):
        assert len(body.get("body", "")) <= 65_536
        needs = {"statuses": "statuses", "check-runs": "checks"}.get(path.split("/")[1])
        if self.granted.get(needs or "pull_requests") != "write":
            raise Refusal(403, "Resource not accessible by personal access token")
        if self.locked and "/comments" in path:
            raise Refusal(403, "Unable to create comment because issue is locked.")
        match method, *path.split("/")[1:]:
            case "POST", "pulls" if not body:
                raise Refusal(422, 'Invalid request. "base", "head" weren\'t supplied.')
            case "POST", "statuses", sha if not sha.strip("0"):
                raise Refusal(422, f"No commit found for SHA: {sha}")
            case "POST", "issues", number, "comments":
                check_request("ReposOwnerRepoIssuesIssueNumberCommentsPostBody", body)
                comment = self.comment(int(number), body["body"], self.tokens[token])
                if self.lose_next_comment_reply:
                    self.lose_next_comment_reply = False
                    raise Refusal(502, "Bad Gateway")
                return conforming("IssueComment", comment)
            case "PATCH", "issues", "comments", known if int(known) in self.comments:
                check_request("ReposOwnerRepoIssuesCommentsCommentIdPatchBody", body)
                self.comments[int(known)] |= body | {"updated_at": _now()}
                return conforming("IssueComment", self.comments[int(known)])
            case "POST", "statuses", sha:
                check_request("ReposOwnerRepoStatusesShaPostBody", body)
                assert len(body["description"]) <= 140
                self.statuses.append(body | {"sha": sha})
                return conforming("Status", body | {"id": next(self._ids)})
            case _, "check-runs", *known:
                if token == TOKEN:
                    raise Refusal(403, "You must authenticate via a GitHub App.")
                return self._write_check_run(body, *map(int, known))
        raise Refusal(404, "Not Found")

    def _write_check_run(self, body, known=None):
        model = "CheckRunIdPatchBodyAnyof" if known else "PostBodyOneof"
        check_request(f"ReposOwnerRepoCheckRuns{model}{0 if 'conclusion' in body else 1}", body)
        known = known or next(self._ids)
        assert "conclusion" not in self.check_runs.get(known, {}), "a completed check was reopened"
        run = self.check_runs[known] = self.check_runs.get(known, {"id": known}) | body
        return conforming("CheckRun", run)


def signed(event, body, secret=WEBHOOK_SECRET):
    return {
        "Content-Type": "application/json",
        "X-GitHub-Event": event,
        "X-GitHub-Delivery": str(uuid.uuid4()),
        "X-Hub-Signature-256": "sha256=" + hmac.new(secret.encode(), body, "sha256").hexdigest(),
    }


class _Handler(BaseHTTPRequestHandler):
    def _serve(self):
        github, url = self.server.github, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        token = self.headers.get("Authorization", "").rpartition(" ")[2]
        if url.path.startswith("/git/"):
            return self._serve_git(github, url, token, body)
        try:
            assert self.headers["X-GitHub-Api-Version"] == "2022-11-28"
            status, reply, headers = github.answer(
                self.command, url, token, json.loads(body or "{}")
            )
        except Refusal as refusal:
            status, reply, headers = refusal.reply
        except (AssertionError, ValueError) as fault:
            github.faults.append(f"{self.command} {self.path}: {fault!r}")
            status, reply, headers = 422, {"message": str(fault)}, {}
        return self._reply(
            status, {"Content-Type": "application/json", **headers}, json.dumps(reply).encode()
        )

    do_GET = do_POST = do_PATCH = _serve

    def _serve_git(self, github, url, credentials, body):
        github.git_requests.append((url.path, bool(credentials)))
        public = "/public/" in url.path or (NAME in url.path and not github.private)
        password = base64.b64decode(credentials).decode().partition(":")[2]
        if not public and password not in github.tokens:
            return self._reply(401, {"WWW-Authenticate": 'Basic realm="GitHub"'}, b"")
        request = {
            "PATH": os.environ["PATH"],
            "GIT_PROJECT_ROOT": str(github.repository.folder),
            "GIT_HTTP_EXPORT_ALL": "1",
            "PATH_INFO": "/.git" + url.path.partition(".git")[2],
            "QUERY_STRING": url.query,
            "REQUEST_METHOD": self.command,
            "CONTENT_TYPE": self.headers.get("Content-Type", ""),
            "HTTP_CONTENT_ENCODING": self.headers.get("Content-Encoding", ""),
            "GIT_PROTOCOL": self.headers.get("Git-Protocol", ""),
        }
        done = subprocess.run(["git", "http-backend"], input=body, env=request, capture_output=True)
        head, _, content = done.stdout.partition(b"\r\n\r\n")
        headers = dict(re.findall(r"([\w-]+): ([^\r]*)", head.decode()))
        return self._reply(int(headers.pop("Status", "200")[:3]), headers, content)

    def _reply(self, status, headers, content):
        self.send_response(status)
        for name, value in {**headers, "Content-Length": len(content)}.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(content)

    def log_message(self, *_):
        pass
