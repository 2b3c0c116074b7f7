"""Runs and projects in the browser: everything that writes."""

import re

import pytest
from playwright.sync_api import expect

from curvebench_common.results.columns import COLUMNS
from tests.support.dashboard import (
    button,
    check_accessible,
    copied,
    downloaded_csv,
    panel,
    rows,
    served,
    table,
)
from tests.support.multipliers import HOSTILE, STRATEGIES, TARGET, manifest, multipliers


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    files = {"curvebench.toml": manifest({"rolled": "-Os"})}
    return multipliers(tmp_path_factory.mktemp("runs") / "multipliers", HOSTILE, **files)


@pytest.fixture(scope="module")
def site(repository):
    with served(repository) as site:
        yield site


@pytest.fixture
def page(site):
    with site.visitor() as page:
        yield page


def start_run(page, ref):
    page.get_by_role("link", name="Runs", exact=True).click()
    page.get_by_label("Branch or commit").fill(ref)
    page.get_by_label(TARGET).check()
    button(page, "Start run").dblclick()
    page.wait_for_url(re.compile(r"/runs/\d+"))
    return int(re.search(r"/runs/(\d+)", page.url)[1])


def test_a_run_is_followed_from_the_click_to_the_csv(site, page, repository):
    repository.git("switch", "--quiet", "--create", "more", "main")
    commit = repository.commit({"curvebench.toml": manifest(STRATEGIES)})
    site.sign_in(page)
    expect(rows(page, "Results")).to_have_count(1)

    run = start_run(page, "more")
    assert len(site.api.get("runs", params={"commit": commit}).json()) == 1
    progress, name = panel(page, "Progress"), f"Results of run {run}"
    expect(progress.get_by_role("status")).to_have_text("finished")
    expect(progress).to_contain_text("2 passed, 2 failed · 1 result reused")
    expect(rows(page, name)).to_have_count(4)
    log = panel(page, "Log").get_by_role("listitem")
    expect(log).to_contain_text(["finished after", "4 images to build", "started"])
    causes = {"skipping": "a branch depends on", "spoilt": "wrong answer (case:"}
    for strategy, cause in causes.items():
        for lines in (log, rows(page, "Failures")):
            expect(lines.filter(has_text=strategy)).to_contain_text(cause)
    expect(rows(page, name).filter(has_text="spoilt")).to_contain_text("wrong")
    expect(rows(page, name).filter(has_text="skipping")).to_contain_text("leaks")
    check_accessible(page)

    page.get_by_label("Filter by status").select_option("pass")
    for order in ("ascending", "descending"):
        button(page, "Flash (B)").press("Enter")
        expect(table(page, name).locator(f"[aria-sort={order}]")).to_have_text("Flash (B)")
    page.reload()
    expect(rows(page, name)).to_have_count(3)

    stored = sorted(site.results(run=run, status="pass"), key=lambda row: -row["flash_bytes"])
    assert stored[0]["strategy"] == "unrolled" and stored[0]["commit"] == commit
    expect(rows(page, name)).to_contain_text([f"simulated {row['cycles']:,}" for row in stored])
    assert [[row[column] for column in COLUMNS] for row in downloaded_csv(page, name)] == [
        ["" if row[column] is None else str(row[column]) for column in COLUMNS] for row in stored
    ]


def test_a_subject_stays_text_on_the_page_and_in_every_export(page):
    page.goto("/runs?q=onerror&trigger=up")
    expect(rows(page, "Runs")).to_contain_text([HOSTILE])
    assert [row["subject"] for row in downloaded_csv(page, "Runs")] == [f"'{HOSTILE}"]
    markdown = r'| =1+2 \<img src=x onerror="alert(1)"\> a\|b 50% \\end\_{x}, "é" |'
    assert markdown in copied(page, "Runs as Markdown")
    assert r"a\textbar{}b 50\% \textbackslash{}end\_\{x\}," in copied(page, "Runs as LaTeX")


def test_a_visitor_signs_in_with_a_token_and_out_again(site, page):
    page.goto("/runs")
    expect(panel(page, "Start a run")).to_contain_text("Sign in as a maintainer")
    button(page, "Sign in").press("Enter")
    expect(page.get_by_label("Token")).to_be_focused()
    page.keyboard.type("wrong\n")
    expect(page.get_by_role("alert")).to_contain_text("unknown or revoked")
    page.get_by_label("Token").fill(site.token)
    page.keyboard.press("Enter")

    page.get_by_label("Branch or commit").fill("nowhere")
    button(page, "Start run").click()
    expect(page.get_by_role("alert")).to_contain_text("nowhere")
    check_accessible(page)
    button(page, "Sign out").click()
    expect(panel(page, "Start a run")).to_contain_text("Sign in as a maintainer")


def test_a_run_that_waits_for_a_board_says_so_and_is_cancelled_and_retried(site, page):
    run = site.api.post("runs", json={"ref": "main", "boards": [TARGET]}).json()["id"]
    site.sign_in(page)
    panel(page, "Activity").get_by_role("link", name=f"Run {run}").click()
    progress = panel(page, "Progress")
    expect(progress).to_contain_text(f"Waiting for a board: 1 image for {TARGET}")
    expect(rows(page, "Images without a result")).to_contain_text([f"boards.{TARGET}"])
    expect(rows(page, f"Results of run {run}")).to_have_count(1)
    expect(panel(page, "Log")).to_contain_text(f"1 image waiting in the queue boards.{TARGET}. No")

    button(page, "Cancel run").click()
    expect(progress).to_contain_text("Cancelled by admin.")
    button(page, "Retry").hover()
    for press in (page.mouse.down, page.mouse.up):  # a double click's second half lands here
        press(click_count=2)
    assert site.api.get("runs").json()[0]["id"] == run
    expect(page.get_by_role("heading", level=1)).to_have_text(f"Run {run}")
    button(page, "Retry").click()
    expect(progress).to_contain_text(f"Retry ofRun {run}")
    site.api.post(f"runs/{run + 1}/cancel").raise_for_status()
    expect(progress.get_by_role("status")).to_have_text("cancelled")


def test_an_admin_adds_a_project_whose_pages_say_what_to_do_next(site, page, repository):
    site.sign_in(page)
    page.get_by_role("link", name="Projects").click()
    page.get_by_label("Name").fill("second")
    page.get_by_label("Git URL").fill(str(repository.folder / "nowhere"))
    button(page, "Add project").click()
    expect(page.get_by_role("alert")).to_contain_text("Can't read")
    check_accessible(page)
    page.get_by_label("Git URL").fill(str(repository.folder))
    page.get_by_label("Manifest folder").fill("src")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("No branch has src/curvebench.toml")
    page.get_by_label("Manifest folder").clear()
    page.keyboard.press("Enter")
    expect(panel(page, "Recent runs")).to_contain_text("No run yet")

    for name in ("Overview", "History", "Strategies", "Compare"):
        page.get_by_role("navigation").get_by_role("link", name=name).click()
        expect(page.get_by_role("heading", level=1)).to_have_text(name)
        expect(page.get_by_role("main")).to_contain_text("Nothing is measured yetStart a run")
        assert page.url.endswith("?project=second")
    page.get_by_label("Project", exact=True).select_option("multipliers")
    expect(page.get_by_role("main")).to_contain_text("No earlier commit is measured")

    page.goto("/runs/1?project=second")
    expect(page.get_by_label("Project", exact=True)).to_have_value("multipliers")

    page.goto("/projects")
    button(page, "Make private: second").click()
    button(page, "Make it private").click()
    expect(button(page, "Make public: second")).to_be_visible()
    button(page, "Sign out").click()
    expect(panel(page, "Public projects on this server")).to_contain_text("multipliers")
    expect(page.get_by_role("main")).not_to_contain_text("second")


def test_an_admin_corrects_and_removes_a_project_until_the_token_is_revoked(site, page, repository):
    site.api.post("projects", json={"name": "thrid", "url": str(repository.folder)})
    token = site.api.post("tokens", json={"name": "Leaver", "role": "admin"}).json()
    page.goto(f"/sign-in#{token['secret']}")
    page.get_by_role("link", name="Projects").click()
    dialog, listed = page.get_by_role("dialog"), table(page, "Projects")

    button(page, "Edit thrid").click()
    dialog.get_by_label("Name").fill("third")
    check_accessible(page)
    button(page, "Save").click()
    button(page, "Remove third").click()
    dialog.get_by_label("Type the project's name").fill("thrid")
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("alert")).to_contain_text("Type “third”")
    dialog.get_by_label("Type the project's name").fill("third")
    page.keyboard.press("Enter")
    expect(listed).not_to_contain_text("third")

    site.api.delete(f"tokens/{token['id']}").raise_for_status()
    page.evaluate("document.dispatchEvent(new Event('visibilitychange', { bubbles: true }))")
    expect(page.get_by_role("alert")).to_contain_text("Your session has ended")
    expect(listed).to_contain_text("multipliers")
    expect(button(page, "Edit multipliers")).to_have_count(0)
