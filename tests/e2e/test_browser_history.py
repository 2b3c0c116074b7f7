"""The pages about several commits: history, comparisons and bisection."""

import re

import pytest
from playwright.sync_api import expect

from tests.support.commands import Command
from tests.support.dashboard import (
    button,
    check_accessible,
    downloaded,
    downloaded_csv,
    image_text,
    panel,
    rows,
    served,
    table,
)
from tests.support.multipliers import HOSTILE, SOURCE, STRATEGIES, manifest, multipliers

TWO = {name: STRATEGIES[name] for name in ("rolled", "unrolled")}
DAWDLING = SOURCE.replace("    uint8_t carry = 0;", '    uint8_t carry = 0;\n__asm__("nop $ nop");')


@pytest.fixture(scope="module")
def repository(tmp_path_factory):
    folder = tmp_path_factory.mktemp("history") / "multipliers"
    return multipliers(folder, **{"curvebench.toml": manifest(TWO)})


@pytest.fixture(scope="module")
def site(repository):
    with served(repository) as site:
        yield site


@pytest.fixture(scope="module")
def commits(site, repository):
    """All are measured but `slowing`, which adds two cycles to each of the 32 rows."""
    spoilt = manifest(TWO | {"rolled": STRATEGIES["spoilt"]})
    commits = {"first": repository.git("rev-parse", "HEAD")}
    commits["slowing"] = repository.commit({"multiply.c": DAWDLING}, HOSTILE)
    commits["slow"] = repository.commit({"README": "Multiplies."}, "Describe it")
    commits["broken"] = repository.commit({"curvebench.toml": spoilt}, "Break it")
    repository.git("switch", "--quiet", "--create", "side", commits["first"])
    unrolled = manifest(TWO | {"rolled": STRATEGIES["unrolled"]})
    commits["side"] = repository.commit({"curvebench.toml": unrolled}, "Step aside")
    repository.git("switch", "--quiet", "main")
    for name in ("broken", "side", "slow"):  # not in git's order
        site.measure(commits[name])
    return commits


@pytest.fixture(scope="module")
def series(site):
    return {row["strategy"]: row["series"] for row in site.results(run=1)}


@pytest.fixture
def page(site, commits):
    with site.visitor() as page:
        yield page


def test_history_follows_a_branch_in_git_order_with_its_marks(page, commits, series):
    page.goto(f"/history?series={series['rolled']}")
    page.get_by_role("checkbox", name="unrolled").check()
    expect(rows(page, "History")).to_have_count(3)
    assert [(r["commit"], r["strategy"], r["mark"]) for r in downloaded_csv(page, "History")] == [
        (commits["broken"], "rolled", "wrong"),
        (commits["slow"], "rolled", "worse"),
        (commits["slow"], "unrolled", "worse"),
    ]
    after_gap = rows(page, "History").filter(has_text=f"some commit after {commits['first'][:8]}")
    expect(after_gap).to_contain_text(["Describe it"] * 2)
    expect(after_gap).to_have_count(2)
    picture = downloaded(page, button(page, "Save PNG of Cycles over commits"))
    assert picture.startswith(b"\x89PNG")
    step = float(downloaded_csv(page, "History")[1]["change_percent"])
    text = image_text(page, "Cycles over commits")
    for part in (f"+{step:.2f}%", commits["slow"][:8], "int256.mul rolled, simulated", "Fails"):
        assert part in text

    page.get_by_label("Scale").select_option("log")
    page.get_by_label("Branch").select_option("side")
    page.get_by_label("Unmarked points too").check()
    page.reload()
    expect(rows(page, "History")).to_contain_text(["Step aside"] * 2 + ["Multiply"] * 2)
    page.get_by_role("slider").press("Home")
    expect(panel(page, "Chosen commit")).to_contain_text(commits["first"][:8])
    check_accessible(page)


def test_a_point_on_the_chart_leads_to_its_comparison(page, commits, series):
    page.goto(f"/history?series={series['rolled']}&all=1")
    area = page.locator(".u-over")
    box = area.bounding_box()
    area.drag_to(
        area,
        source_position={"x": 2, "y": 50},
        target_position={"x": box["width"] / 2, "y": 50},
    )
    expect(rows(page, "History")).to_contain_text(["Describe it", "Multiply"])
    expect(rows(page, "History")).to_have_count(2)
    assert f"to={commits['slow'][:12]}" in page.url
    button(page, "Show all").click()
    expect(rows(page, "History")).to_have_count(3)

    area.click()
    panel(page, "Chosen commit").get_by_role("link", name="Compare with").click()
    page.wait_for_url(re.compile(f"/compare.*base={commits['first']}&head={commits['slow']}"))
    assert "project=multipliers" in page.url
    expect(page.get_by_role("main")).to_contain_text("Fail: 2 benchmarks fail")
    page.get_by_role("button", name=re.compile("Details of .* rolled")).click()
    page.reload()
    for kind, change in (("Functions", "+64"), ("Symbols", "+4")):
        differences = page.get_by_role("table", name=re.compile(f"^{kind} of")).locator("tbody tr")
        expect(differences).to_have_text([re.compile(f"^add_row.*\\{change}$")])
    check_accessible(page)


def test_a_comparison_leads_with_its_summary_and_hides_what_is_unchanged(page, commits):
    page.goto("/compare")
    expect(page.get_by_label("Head")).to_have_value(commits["broken"])
    expect(page.locator("dt + dd:visible")).to_have_text(["1", "0", "0", "1"])
    expect(page.get_by_role("term")).to_have_text(["Broken", "Worse", "Better", "Unchanged"])
    expect(rows(page, "Changes")).to_have_text([re.compile("broken.*rolled.*Fails: wrong")])
    page.get_by_label("Unchanged rows too").check()
    expect(rows(page, "Changes")).to_have_count(2)
    button(page, "Swap").click()
    expect(page.get_by_role("main")).to_contain_text("Pass: 1 fixed")
    expect(rows(page, "Changes").first).to_contain_text("fixed")


def test_an_unmeasured_head_is_set_against_its_nearest_measured_ancestor(page, commits):
    page.goto(f"/compare?head={commits['slowing']}")
    expect(page.get_by_label("Base")).to_have_value(commits["first"])
    expect(page.get_by_role("main")).to_contain_text("Not judged: the head has not been measured")


def test_fewer_cycles_in_more_flash_fail_without_being_called_worse(page, commits):
    page.goto(f"/compare?base={commits['first']}&head={commits['side']}")
    expect(page.get_by_role("main")).to_contain_text("Fail: 1 benchmark fails")
    expect(page.get_by_role("main")).to_contain_text("1 got faster, but needs more memory.")
    expect(rows(page, "Changes")).to_have_text([re.compile("^faster, larger.*Fails: flash rose")])


def test_two_strategies_are_compared(site, page, commits):
    page.goto(f"/compare?head={commits['first']}")
    page.get_by_label("Compare two").select_option("strategies")
    button(page, "Swap").click()
    expect(table(page, "Changes")).to_contain_text("faster")
    [row] = downloaded_csv(page, "Changes")
    stored = {result["strategy"]: result for result in site.results(run=1)}
    for side, strategy in (("base", "rolled"), ("head", "unrolled")):
        assert row[f"{side}_strategy"] == strategy
        assert int(row[f"{side}_cycles"]) == stored[strategy]["cycles"]
    assert float(row["base_over_head"]) == pytest.approx(
        stored["rolled"]["cycles"] / stored["unrolled"]["cycles"]
    )
    growth = stored["unrolled"]["flash_bytes"] - stored["rolled"]["flash_bytes"]
    assert int(row["flash_bytes_change"]) == growth


def test_the_overview_lists_regressions(page, commits):
    page.goto("/")
    expect(rows(page, "Regressions")).to_contain_text(["wrong", "cycles rose", "cycles rose"])
    rows(page, "Regressions").first.get_by_role("link").first.click()
    expect(page.get_by_label("Base")).to_have_value(commits["slow"])


def test_thousands_of_imported_rows_are_marked_paged_and_downloaded(site, page, tmp_path):
    lines = ["commit,committed_at,target,operation,strategy,toolchain,cycles"] + [
        f"v{day},2020-01-0{day},chip,op{number},ref,cc {day},{2**32 + number}"
        for day in (1, 2)
        for number in range(1500)
    ]
    (tmp_path / "old.csv").write_text("\n".join(lines))
    server = {"CURVEBENCH_URL": site.url, "CURVEBENCH_TOKEN": site.token}
    with Command(
        "import", "old.csv", "--project=old", cwd=tmp_path, logs=tmp_path, **server
    ) as run:
        assert run.process.wait(120) == 0, run.output

    page.goto("/?project=old&sort=-cycles&page=2")
    expect(panel(page, "Activity")).to_contain_text("1,500 imported")
    expect(rows(page, "Results").first).to_contain_text(re.compile(f"imported.*{2**32 + 1449:,}"))
    cycles = [int(row["cycles"]) for row in downloaded_csv(page, "Results")]
    assert cycles == [2**32 + number for number in reversed(range(1500))]
    page.get_by_role("link", name="Compare").click()
    expect(page.get_by_label("Base")).to_have_value("v1")
    page.goto("/history?project=old&metric=stack_bytes")
    expect(page.get_by_role("main")).to_contain_text("These series have no such figure")
    page.get_by_label("Figure").select_option("cycles")
    expect(rows(page, "History")).to_have_text([re.compile("^v2.*imported.*new tools")])
    page.get_by_label("Operation").select_option("op7")
    expect(rows(page, "History")).to_have_text([re.compile("op7")])
    page.get_by_label("Keep the chart").check()
    page.get_by_label("Operation").select_option("op8")
    page.get_by_role("checkbox", name="ref").check()
    expect(rows(page, "History")).to_have_text([re.compile("op7"), re.compile("op8")])


def test_the_size_at_which_one_strategy_overtakes_another_is_named(site, page):
    cycles = {"rows": (100, 400, 1600), "split": (150, 450, 1350), "slow": (900, 3600, 14_400)}
    entries = [
        {"target": "chip", "operation": f"int{bits}.mul", "strategy": name, "source": "test"}
        | {"cycles": count}
        for name, counts in (cycles | {"columns": (110, 440, 1760)}).items()
        for bits, count in zip((64, 128, 256), counts, strict=True)
    ]
    body = {"project": "sizes", "file": "sizes", "commits": [{"name": "v1", "entries": entries}]}
    site.api.post("imports", json=body).raise_for_status()
    page.goto("/strategies?project=sizes")
    found = [row["overtakes"] for row in downloaded_csv(page, "Fastest at each size")]
    assert found == ["", "", "split overtakes rows, columns"]
    expect(button(page, "slow")).to_have_attribute("aria-pressed", "false")
    button(page, "slow").click()
    page.reload()
    expect(button(page, "slow")).to_have_attribute("aria-pressed", "true")


def test_heap_failures_leaks_and_a_mean_are_called_what_they_are(site, page):
    usual = {"target": "chip", "source": "pqm4", "cycles": 20, "cycles_min": 10, "cycles_max": 40}
    operations = {
        "hungry": {"ram_bytes": 100, "heap_bytes": 28},
        "leaky": {"timing": "leaks", "expect_timing": "leaks"},
        "spoilt": {"status": "wrong"},
    }
    entries = [
        usual | {"operation": operation, "strategy": strategy} | own
        for operation, own in operations.items()
        for strategy in ("one", "other")
    ]
    body = {"project": "flaws", "file": "f", "commits": [{"name": "v1", "entries": entries}]}
    site.api.post("imports", json=body).raise_for_status()
    page.goto("/compare?project=flaws&of=strategies")
    expect(rows(page, "Changes")).to_have_text(
        [re.compile("^both fail.*Both: wrong"), re.compile("^both leak.*Both: timing is leaks")]
    )
    page.goto("/strategies?project=flaws&operation=hungry")
    answer = panel(page, "Fastest that fits")
    expect(answer).to_contain_text("RAM 128 B, with 28 B of heap")
    assert downloaded_csv(page, "Ranking")[0]["ram_and_heap_bytes"] == "128"
    answer.get_by_role("link").click()
    expect(page.get_by_role("main")).to_contain_text("mean; 10 to 40 over its runs")


def test_all_branches_set_each_point_against_its_own_ancestor(page, commits, series):
    page.goto(f"/history?series={series['unrolled']}&branch=*&all=1")
    listed = downloaded_csv(page, "History")
    assert {row["commit"]: (row["branch"], row["base_commit"], row["mark"]) for row in listed} == {
        commits["first"]: ("main", "", ""),
        commits["side"]: ("side", commits["first"], ""),
        commits["slow"]: ("main", commits["first"], "worse"),
        commits["broken"]: ("main", commits["slow"], ""),
    }


def test_links_keep_their_project_branch_and_commit(site, page, commits):
    entry = {"target": "chip", "operation": "op", "strategy": "ref", "source": "test", "cycles": 1}
    body = {"project": "aardvark", "file": "f", "commits": [{"name": "v1", "entries": [entry]}]}
    site.api.post("imports", json=body).raise_for_status()
    page.goto("/?branch=side")
    page.get_by_role("list", name="Chips").get_by_role("heading").get_by_role("link").click()
    expect(page.get_by_label("Commit", exact=True)).to_have_value(commits["side"])
    assert "project=multipliers" in page.url and "branch=side" in page.url


def test_a_step_is_bisected(site, page, commits, series):
    """This measures `slowing`, so it comes after those that need it unmeasured."""
    site.sign_in(page)
    page.goto(f"/history?project=multipliers&series={series['rolled']}&at={commits['slow']}")
    button(page, "Bisect").dblclick()
    found = page.get_by_role("status").filter(has_text="Found")
    expect(found).to_contain_text(f"{commits['slowing'][:8]} {HOSTILE}")
    expect(rows(page, "Probes")).to_have_count(3)
    check_accessible(page)
    found.get_by_role("link").click()
    expect(page.get_by_label("Head")).to_have_value(commits["slowing"])

    page.go_back()
    rows(page, "Probes").get_by_role("link", name=re.compile(r"^Run \d")).first.click()
    panel(page, "Progress").get_by_role("link", name="Bisection 1").click()
    panel(page, "Measured commits").get_by_role("link", name="rolled").click()
    expect(panel(page, "Bisections of these series")).to_contain_text(commits["slowing"][:8])
    page.get_by_role("link", name="Bisections", exact=True).click()
    expect(panel(page, "All bisections").locator("tbody > tr")).to_contain_text(["found"])
    expect(rows(page, "Bisections")).to_have_count(1)

    page.goto(f"/compare?head={commits['slow']}")  # the probe has only one of the two series
    expect(page.get_by_label("Base")).to_have_value(commits["first"])
    expect(page.get_by_role("main")).to_contain_text("Fail: 2 benchmarks fail")
    expect(page.get_by_role("main")).to_contain_text("(the nearest for 1 series)")
    expect(rows(page, "Changes").first).to_contain_text(re.compile("Fails: cycles rose too much$"))


def test_a_maintainer_accepts_a_slowdown(site, page, commits):
    ends = {"project": "multipliers", "base": commits["first"], "ref": commits["slow"]}
    check = site.api.post("checks", json=ends).raise_for_status().json()
    site.sign_in(page)
    sides = f"base={check['base']}&head={check['head']}&check={check['id']}"
    page.goto(f"/compare?project=multipliers&{sides}")
    button(page, "Accept these changes").click()
    expect(page.get_by_role("dialog")).to_contain_text("cycles rose")
    check_accessible(page)
    button(page, "Accept").click()
    expect(page.get_by_role("main")).to_contain_text("Pass: 2 worse; accepted by")
    expect(rows(page, "Changes").first).to_contain_text("Accepted by")


def test_open_pages_follow_a_narrow_run_and_name_what_is_older(site, page, repository, commits):
    history = page.context.new_page()
    series = site.results(run=1, strategy="rolled")[0]["series"]
    history.goto(f"/history?series={series}&all=1")
    page.goto("/strategies")
    expect(rows(page, "Ranking")).to_have_count(2)
    expect(panel(page, "Where these figures are from")).to_have_count(0)
    expect(rows(history, "History").first).to_contain_text("Break it")

    mended = repository.commit({"curvebench.toml": manifest(TWO)}, "Mend it")
    site.measure(mended, project="multipliers", strategies=["rolled"])
    older = commits["broken"][:8]
    expect(panel(page, "Where these figures are from")).to_contain_text(
        f"{mended[:8]} is only partly measured. "
        f"1 of 2 results is from an older commit: 1 from {older}"
    )
    expect(panel(page, "Fastest that fits")).to_contain_text(re.compile(f"unrolled.*at {older}"))
    expect(rows(history, "History").first).to_contain_text(re.compile("Mend it.*fixed"))
    check_accessible(page)
    page.get_by_role("link", name="Compare").click()
    expect(panel(page, "Where these figures are from")).to_contain_text("It has 1 of 2 series")


def test_notices_of_a_run_and_of_github_come_and_go_without_a_reload(site, page):
    """The server's answers are edited on their way, since a real run here ends too soon."""
    troubled = True

    def edit(change):
        def handle(route):
            answer = route.fetch().json()
            route.fulfill(json=change(answer) if troubled else answer)

        return handle

    run = {"id": 1, "commit": "f" * 40, "state": "running", "results": 1, "images": 2}
    link = {"github": {"repository": "a/b", "problem": "The token was refused."}}
    page.context.route("**/api/v1/latest?*", edit(lambda latest: latest | {"runs": [run]}))
    page.context.route("**/api/v1/projects", edit(lambda listed: [each | link for each in listed]))
    pulls = page.context.new_page()
    pulls.goto("/pulls")
    expect(pulls.get_by_role("main")).to_contain_text("GitHub: The token was refused.")
    page.goto("/strategies")
    expect(panel(page, "Where these figures are from")).to_contain_text(
        "Run 1 is still measuring ffffffff, with 1 of 2 results so far."
    )
    expect(panel(page, "Fastest that fits")).to_contain_text("This may change")
    troubled = False
    site.measure("main", project="multipliers", strategies=["rolled"])
    expect(panel(page, "Fastest that fits")).not_to_contain_text("This may change")
    expect(pulls.get_by_role("main")).not_to_contain_text("The token was refused.")
    page.context.unroute_all(behavior="wait")
