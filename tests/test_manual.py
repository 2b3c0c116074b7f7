"""The manual names only what exists, and its reference leaves nothing out."""

import re
from pathlib import Path

import pytest
from typer.main import get_command

from curvebench.main import app
from curvebench_server.settings import Settings

ROOT = Path(__file__).parents[1]
PAGES = [
    ROOT / "README.md",
    ROOT / "CONTRIBUTING.md",
    ROOT / "SECURITY.md",
    *sorted(ROOT.glob("docs/*.md")),
]
FENCED = re.compile(r"^```.*?^```", re.M | re.S)

each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def commands(command, name=()):
    """Yield the words of each command, with its flags."""
    shown = (each for each in command.params if not getattr(each, "hidden", False))
    flags = (flag for each in shown for flag in (*each.opts, *each.secondary_opts))
    yield name, {flag for flag in flags if flag.startswith("--")}
    for word, inner in getattr(command, "commands", {}).items():
        yield from commands(inner, (*name, word))


COMMANDS = dict(commands(get_command(app)))


def calls(page):
    """Yield the same for each call of `curvebench` in the page's code."""
    text = page.read_text().replace("\\\n", " ")
    blocks = [line for block in FENCED.findall(text) for line in block.splitlines()]
    for code in blocks + re.findall(r"`([^`]+)`", FENCED.sub("", text)):
        for call in re.findall(r"(?<![\w./-])curvebench ((?:[^&#'\\]|\\\||'\S+')+)", code):
            words = tuple(re.match(r"([a-z][a-z-]*(\s+|$))*", call)[0].split())
            name = ()
            while len(words) > len(name) and has_commands(name):
                name = words[: len(name) + 1]
            yield name, set(re.findall(r"--[a-z-]+", call))


def has_commands(name):
    return any(other and other[:-1] == name for other in COMMANDS)


def anchors(page):
    headings = re.findall(r"^#+ (.+)", FENCED.sub("", page.read_text()), re.M)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def links(page):
    """Yield the file and the anchor of each link within the repository."""
    for link in re.findall(r"\]\((?!\w+://)([^)\s]+)\)", FENCED.sub("", page.read_text())):
        path, _, anchor = link.partition("#")
        yield (page.parent / path).resolve() if path else page, anchor


@each_page
def test_its_commands_and_flags_exist(page):
    for name, flags in calls(page):
        assert name in COMMANDS
        assert flags <= COMMANDS[name] | {"--help"}, name


@each_page
def test_its_links_and_benchmarks_exist(page):
    for file, anchor in links(page):
        assert file.exists()
        assert not anchor or anchor in anchors(file), file.name
    for module in re.findall(r"python -m (tests[\w.]*\w)", page.read_text()):
        path = ROOT / module.replace(".", "/")
        assert path.with_suffix(".py").exists() or path.is_dir() or path.name == "NAME"


def test_the_readme_leads_to_every_page():
    assert set(PAGES[1:]) <= {file for file, _ in links(PAGES[0])}


def test_the_reference_has_every_command_flag_and_setting():
    page = ROOT / "docs/cli.md"
    described_once = {"--target", "--operation", "--strategy", "--data", "--project"}
    for name, flags in COMMANDS.items():
        given = [found for called, found in calls(page) if called == name]
        assert given or has_commands(name), name
        assert flags <= described_once.union(*given), name
    for name, field in Settings.model_fields.items():
        assert f"`{field.validation_alias or 'CURVEBENCH_' + name.upper()}`" in page.read_text()
