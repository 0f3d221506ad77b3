"""Every link, anchor and path in the manual leads somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = [*sorted(ROOT.glob("*.md")), *sorted(ROOT.glob("docs/*.md"))]
FOLDERS = [path.name for path in ROOT.iterdir() if any(path.glob("*.py")) or any(path.glob("*.h"))]
# It starts at one of our folders. In a placeholder, such as schemes/NAME/, it ends before the capitals.
PATH = re.compile(rf"(?<![\w./-])(?:{'|'.join([*FOLDERS, 'docs', r'[.]ci'])})/(?:[a-z0-9_./-]*[a-z0-9_/])?")
MODULE = re.compile(r"(?<![\w./-])litesike((?:\.[a-z_0-9]+)+)")
PROJECT_FILES = {"bit", "h"}  # litesike.bit is no module


def prose(page):
    return re.sub(r"(?ms)^ *```.*?^ *```", "", page.read_text("utf-8"))


def anchors(page):
    """As GitHub makes them."""
    headings = re.findall(r"(?m)^#+ (.*)", prose(page))
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def broken_links(page):
    for link in re.findall(r"\]\((?!https?:)([^)\s]+)\)", re.sub(r"`[^`\n]*`", "", prose(page))):
        file, _, anchor = link.partition("#")
        target = page.parent / file if file else page
        if not target.exists() or (anchor and anchor not in anchors(target)):
            yield link


def is_importable(parts):
    """A module, or a name that the text of a module or a package has."""
    path = ROOT
    for part in parts:
        if not ((path / part).is_dir() or (path / f"{part}.py").is_file()):
            source = path / "__init__.py" if path.is_dir() else path.with_suffix(".py")
            return re.search(rf"\b{part}\b", source.read_text("utf-8")) is not None
        path /= part
    return True


def missing_names(text):
    code = "\n".join(re.findall(r"(?s)```.*?```|`[^`\n]*`", text))
    yield from (path for path in PATH.findall(code) if not (ROOT / path).exists())
    yield from (
        name for name in re.findall(r"\btest_\w+\.py", code) if not any(ROOT.glob(f"tests/**/{name}"))
    )
    for name in MODULE.findall(code):
        if (parts := name.split(".")[1:])[0] not in PROJECT_FILES and not is_importable(parts):
            yield f"litesike{name}"


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_every_link_and_path_exists(page):
    assert list(broken_links(page)) == []
    if page.name != "CHANGELOG.md":  # which also names what has gone
        assert list(missing_names(page.read_text("utf-8"))) == []


def test_the_readme_leads_to_every_page():
    readme = (ROOT / "README.md").read_text("utf-8")
    others = (page.relative_to(ROOT).as_posix() for page in PAGES if page.name != "README.md")
    assert [name for name in others if f"]({name})" not in readme] == []


def test_planted_mistakes_are_found(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# A build's `clock`\n[a](#a-builds-clock) [b](#clock) [c](gone.md) [d](https://a.b/c)\n")
    assert list(broken_links(page)) == ["#clock", "gone.md"]
    text = "`soc/fits.py` `soc/gone.py` `schemes/NAME/` `test_gone.py` `litesike.api` `litesike.soc.gone`"
    assert list(missing_names(text)) == ["soc/gone.py", "test_gone.py", "litesike.soc.gone"]
