"""The manual's links lead somewhere, and it names every command and option."""

import re
from pathlib import Path

import click

from stylo_audit.cli import cli

ROOT = Path(__file__).parent.parent
PAGES = {
    page: page.read_text(encoding="utf-8")
    for page in [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md")]
}


def anchors(text):
    headings = re.findall(r"(?m)^#+ (.*)", text)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def test_every_link_leads_to_a_file_and_a_heading():
    broken = []
    for page, text in PAGES.items():
        for path, anchor in re.findall(r"\]\((?!https?:)([^)#\s]*)#?([^)\s]*)\)", text):
            target = (page.parent / path).resolve() if path else page
            if not target.exists() or (anchor and anchor not in anchors(PAGES[target])):
                broken.append(f"{page.name}: {path}#{anchor}")
    assert not broken


def test_every_command_and_option_is_documented():
    manual = "\n".join(text for page, text in PAGES.items() if page.name != "CHANGELOG.md")
    context = click.Context(cli)
    names = set(cli.list_commands(context)) - {"action"}  # only action.yml runs that one
    options = {
        option
        for name in names
        for parameter in cli.get_command(context, name).params
        if isinstance(parameter, click.Option) and not parameter.hidden
        for option in parameter.opts
    }
    assert not {word for word in names | options if not re.search(rf"[`[ ]{word}\b", manual)}
