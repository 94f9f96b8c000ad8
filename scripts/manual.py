"""MkDocs' hooks: the pages that are written from the headers, the measurements and the root."""

from pathlib import Path

import reference
import runs
import tables
from mkdocs.config.defaults import MkDocsConfig
from mkdocs.structure.files import File, Files
from pygments.formatters.html import HtmlFormatter

ROOT = Path(__file__).parent.parent
STYLE = """
.wy-nav-content { max-width: 64em }
.wy-table-responsive table td, .wy-table-responsive table th { white-space: normal }
.rst-content .codehilite { margin-bottom: 24px }
.rst-content .codehilite code { background: none; color: inherit; font-size: 13px }
"""
generated: dict[str, str] = {}


def figures() -> str:
    data = ROOT / "docs/measurements"
    apart = runs.read(data / "apart.json")
    parts = ["# All figures", "Nanoseconds a matrix. [Measuring](measuring.md) explains the rows."]
    for file in sorted(set(data.glob("*.json")) - {data / "apart.json"}):
        run = runs.read(file)
        parts += [f"## {run.machine}", tables.sections(run)]
        if apart.machine == run.machine:
            parts.append(tables.peers_apart(run, apart))
    return "\n\n".join(parts)


def from_root(name: str) -> str:
    return (ROOT / name).read_text("utf-8").replace("](docs/", "](")


def on_config(config: MkDocsConfig) -> None:
    headers = {f"reference/{name}": text for name, text in reference.pages(ROOT).items()}
    generated.update(headers)
    colours = HtmlFormatter().get_style_defs(".codehilite")  # type: ignore[no-untyped-call]
    generated["manual.css"] = STYLE + colours
    generated["figures.md"] = figures()
    generated["changes.md"] = from_root("CHANGELOG.md")
    generated["contributing.md"] = from_root("CONTRIBUTING.md")
    config.nav = [*(config.nav or []), {"Reference": list(headers)}]


def on_files(files: Files, config: MkDocsConfig) -> None:
    for name, text in generated.items():
        files.append(File.generated(config, name, content=text))
