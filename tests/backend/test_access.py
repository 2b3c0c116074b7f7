import re
import stat

from curvebench_server.application import pages
from curvebench_server.auth.tokens import keep_token
from tests.support.api import Api

DATABASES = ["sqlite"]


def test_every_write_needs_a_token_with_the_right_role(api):
    clients = {role: api.client(role) for role in ("viewer", "maintainer", "worker")}
    writes = [
        (method, re.sub(r"\{\w+\}", "1", path.removeprefix("/api/v1/")))
        for path, methods in api.app.openapi()["paths"].items()
        for method in methods
        if method != "get" and path != "/api/v1/session"
    ]
    assert ("post", "runs") in writes
    for method, path in writes:
        assert api.visitor.request(method, path, json={}).status_code == 401, path
        roles = {
            "runs": "maintainer",
            "boards": "maintainer",
            "jobs": "worker",
            "workers": "worker",
        }
        measuring = ("checks", "bisections", "backfills", "imports", "overlays")
        roles |= dict.fromkeys(measuring, "maintainer")
        allowed = "maintainer" if "/pulls/" in path else roles.get(path.split("/")[0])
        if path == "github/webhook":  # only a signature will do
            assert api.admin.post(path, json={}).status_code == 401
            continue
        for role, client in clients.items():
            refused = client.request(method, path, json={}).status_code == 403
            assert refused == (role != allowed), (path, role)
    assert clients["maintainer"].get("tokens").status_code == 403


def test_a_private_server_shows_nothing_without_a_token(tmp_path):
    api = Api(tmp_path / "data", private=True)
    viewer = api.client("viewer")
    reads = [
        re.sub(r"\{\w+\}", "1", path.removeprefix("/api/v1/"))
        for path, methods in api.app.openapi()["paths"].items()
        if "get" in methods
    ]
    still_open = {path for path in reads if api.visitor.get(path).status_code != 401}
    assert still_open == {"health", "ready", "session"}
    assert not any(viewer.get(path).status_code == 401 for path in reads)

    browser = api.client()
    browser.post("session", json={"token": viewer.headers["Authorization"].split()[1]})
    assert browser.get("projects").json() == []


def test_a_large_body_is_read_only_from_a_worker(api):
    not_json = {"content": b"[" * (2 << 20), "headers": {"Content-Type": "application/json"}}
    assert api.visitor.post("jobs/1/builds", **not_json).status_code == 401
    assert api.admin.post("runs", **not_json).status_code == 413


def test_a_browser_session_resists_other_sites_and_ends_with_its_token(api):
    token = api.admin.post("tokens", json={"name": "Bench", "role": "maintainer"}).json()
    browser = api.client()
    assert browser.post("session", json={"token": "wrong"}).status_code == 401
    cookie = browser.post("session", json={"token": token["secret"]}).headers["set-cookie"]
    assert "HttpOnly" in cookie and "SameSite=strict" in cookie
    assert browser.get("session").json() == {"name": "Bench", "role": "maintainer"}

    for foreign in (
        {"Sec-Fetch-Site": "same-site"},
        {"Origin": "http://testserver:81"},
        {"Origin": "null"},
    ):
        assert browser.post("runs", json={}, headers=foreign).status_code == 403
    started = browser.post("runs", json={}, headers={"Origin": "http://testserver"})
    assert started.json()["started_by"] == "Bench"

    stored = b"".join(
        file.read_bytes() for file in api.server.settings.data.parent.glob("*.sqlite*")
    )
    assert b"Bench" in stored
    for secret in (token["secret"], browser.cookies["curvebench"]):
        assert secret.encode() not in stored
    assert token["secret"] not in api.admin.get("tokens").text

    api.admin.delete(f"tokens/{token['id']}").raise_for_status()
    assert browser.post("runs", json={}).status_code == 401
    bearer = {"Authorization": f"Bearer {token['secret']}"}
    assert api.visitor.post("runs", json={}, headers=bearer).status_code == 401


def test_signing_out_ends_the_session_on_the_server(api):
    browser = api.client()
    browser.post("session", json={"token": api.admin.headers["Authorization"].split()[1]})
    stolen = {"Cookie": f"curvebench={browser.cookies['curvebench']}"}
    assert api.visitor.get("session", headers=stolen).json()["role"] == "admin"
    browser.delete("session").raise_for_status()
    assert api.visitor.get("session", headers=stolen).json() is None


def test_a_token_file_is_private_and_kept_until_its_token_is_revoked(api, tmp_path):
    def keep():
        return keep_token(api.server.database, tmp_path / "token", "admin", "admin")

    token, secret = keep()
    assert stat.S_IMODE((tmp_path / "token").stat().st_mode) == 0o600
    assert keep()[1] == secret == (tmp_path / "token").read_text().strip()
    api.admin.delete(f"tokens/{token.id}")
    assert keep()[1] != secret


def test_pages_come_from_this_host_alone(tmp_path, monkeypatch):
    (tmp_path / "dist").mkdir()
    (tmp_path / "dist/index.html").write_text("the dashboard")
    monkeypatch.setattr(pages, "bundled", lambda _: tmp_path / "dist")
    browser = Api(tmp_path / "data", allowed_hosts="testserver").visitor

    def visit(path, **headers):
        return browser.get(f"http://testserver{path}", headers={"Accept": "text/html"} | headers)

    assert visit("/runs/7").text == "the dashboard"
    assert visit("/").headers["content-security-policy"].endswith("script-src 'self'")
    assert visit("/api/v1/result").status_code == 404
    assert visit("/", Host="elsewhere.invalid").status_code == 400
    assets = re.findall(r'(?:src|href)="([^"]+)"', visit("/api/docs").text)
    assert len(assets) == 3
    assert all(path.startswith("/api/") and visit(path).is_success for path in assets)
    assert "/api/v1/session" in visit("/sign-in").text
