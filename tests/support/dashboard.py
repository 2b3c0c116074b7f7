"""The built dashboard in real Chromium, served by `curvebench up` with real workers."""

import csv
import io
import shutil
from contextlib import contextmanager
from pathlib import Path
from xml.etree import ElementTree

from playwright.sync_api import expect, sync_playwright

from tests.support.commands import Command, ended_run

FRONTEND = Path(__file__).parents[2] / "frontend"

CHROMIUM_FLAGS = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]
_PATIENCE_MS = 60_000
"""Only keeps a failure from hanging."""

_AXE = """async () => (await axe.run({ resultTypes: ["violations"] })).violations.map(
    (rule) => `${rule.id}: ${rule.nodes.slice(0, 3).map((node) => node.html).join(" ")}`)"""

_KEEP_TEXT = """(status) => {
    status.dataset.said = "";
    const keep = () => (status.dataset.said ||= status.textContent);
    const changes = { childList: true, characterData: true, subtree: true };
    new MutationObserver(keep).observe(status, changes);
}"""
"""A message that shows for a moment may be gone before a busy machine looks."""


class Site:
    """A server that has measured its repository's head, and a browser to visit it with."""

    def __init__(self, api, token, browser):
        self.api, self.token, self._browser = api, token, browser
        self.url = str(api.base_url).removesuffix("/api/v1/")

    def measure(self, ref, **more):
        reply = self.api.post("runs", json={"ref": ref, **more})
        assert reply.status_code == 201, reply.text
        return ended_run(self.api, reply.json()["id"])

    def results(self, **filters):
        return self.api.get("results", params=filters).raise_for_status().json()

    @contextmanager
    def visitor(self):
        """A page that must raise no error, and ask no other host for anything."""
        with self._browser.new_context(
            base_url=self.url,
            viewport={"width": 1280, "height": 900},
            permissions=["clipboard-read", "clipboard-write"],
            reduced_motion="reduce",
        ) as context:
            context.set_default_timeout(_PATIENCE_MS)
            page, faults = context.new_page(), []

            def on_request(request):
                if not request.url.removeprefix("blob:").startswith((self.url, "data:")):
                    faults.append(request.url)

            def on_console(message):
                if message.type == "error" and "Failed to load resource" not in message.text:
                    faults.append(message.text)

            page.on("request", on_request)
            page.on("console", on_console)
            page.on("pageerror", lambda error: faults.append(error))
            yield page
        assert not faults, faults

    def sign_in(self, page):
        page.goto(f"/sign-in#{self.token}")
        expect(page.get_by_role("button", name="Sign out")).to_be_visible()


@contextmanager
def served(repository, *options, **environment):
    chromium = shutil.which("chromium-headless-shell")
    assert chromium, "Chromium is not installed: apt install chromium-headless-shell"
    assert (FRONTEND / "dist/index.html").exists(), "The dashboard is not built: make setup"
    expect.set_options(timeout=_PATIENCE_MS)
    folder = repository.folder.parent
    token_file = folder / "data/admin-token"
    arguments = ("up", "--port", 0, "--no-history", "--data", token_file.parent, *options)
    with (
        Command(*arguments, cwd=repository.folder, logs=folder, **environment) as up,
        up.api(token_file) as api,
        sync_playwright() as playwright,
        playwright.chromium.launch(executable_path=chromium, args=CHROMIUM_FLAGS) as browser,
    ):
        assert ended_run(api, 1)["state"] == "finished", up.output
        yield Site(api, token_file.read_text().strip(), browser)


def table(page, name):
    return page.get_by_role("table", name=name, exact=True)


def rows(page, name):
    return table(page, name).locator("> tbody > tr")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def panel(page, name):
    return page.get_by_role("region", name=name, exact=True)


def downloaded(page, control):
    with page.expect_download() as download:
        control.click()
    return download.value.path().read_bytes()


def show_formats(page, name):
    export = button(page, f"Export {name}")
    if export.get_attribute("aria-expanded") == "false":
        export.click()


def downloaded_csv(page, name):
    show_formats(page, name)
    text = downloaded(page, button(page, f"Download CSV of {name}")).decode("utf-8-sig")
    assert text.endswith("\r\n")
    return list(csv.DictReader(io.StringIO(text, newline=""), strict=True))


def image_text(page, title):
    image = downloaded(page, button(page, f"Save SVG of {title}"))
    parts = ElementTree.fromstring(image).iter()
    return " ".join(part.text for part in parts if part.text and not part.tag.endswith("style"))


def copied(page, name):
    if name.endswith((" as Markdown", " as LaTeX")):
        show_formats(page, name.rpartition(" as ")[0])
    control = button(page, f"Copy {name}")
    status = control.locator("+ [role=status]")
    status.evaluate(_KEEP_TEXT)
    control.click()
    expect(status).to_have_attribute("data-said", "Copied")
    return page.evaluate("navigator.clipboard.readText()")


def check_accessible(page):
    """Run axe on the page light and wide, then dark and narrow, where it must not overflow."""
    expect(page.get_by_role("status", name="Loading")).to_have_count(0)
    page.evaluate((FRONTEND / "node_modules/axe-core/axe.min.js").read_text())
    wide = page.viewport_size
    assert not (violations := page.evaluate(_AXE)), violations
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size({"width": 375, "height": 800})
    expect(page.locator("html")).to_have_attribute("data-theme", "dark")
    expect(page.locator("html")).to_have_js_property("scrollWidth", 375)
    assert not (violations := page.evaluate(_AXE)), violations
    page.emulate_media(color_scheme="light")
    page.set_viewport_size(wide)
