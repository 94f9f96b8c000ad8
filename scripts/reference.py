"""The public headers as Markdown, a page each. Doxygen reads them."""

import re
import subprocess
import tempfile
from collections.abc import Iterator
from itertools import groupby, takewhile
from pathlib import Path
from textwrap import fill
from typing import NamedTuple
from xml.etree.ElementTree import Element, parse

# Headers of core/ that declare public names. Every public header brings those that it needs.
SHARED = ("types", "numerics_types", "number", "narrow", "operand", "flipped", "batch")
SETTINGS = """
GENERATE_HTML = NO
GENERATE_LATEX = NO
GENERATE_XML = YES
XML_PROGRAMLISTING = NO
QUIET = YES
WARN_IF_DOC_ERROR = NO
EXTRACT_ALL = YES
MARKDOWN_SUPPORT = NO
AUTOLINK_SUPPORT = NO
MACRO_EXPANSION = YES
EXPAND_ONLY_PREDEF = YES
EXPAND_AS_DEFINED = KOBALT_WORKSPACE_QUERY KOBALT_SYSTEM_WORKSPACE_QUERY
PREDEFINED = KOBALT_FUNCTION= KOBALT_INLINE= KOKKOS_FUNCTION= "__attribute__(x)="
"""


class Entry(NamedTuple):
    header: Path
    line: int
    name: str
    code: str


def text(element: Element | None) -> str:
    joined = " ".join("".join(element.itertext()).split()) if element is not None else ""
    return re.sub(r"< | [>&*](?!=)", lambda match: match[0].strip(), joined).replace("impl::", "")


def parameter(element: Element) -> str:
    kind, name, default = (text(element.find(part)) for part in ("type", "declname", "defval"))
    return f"{kind} {name}".strip() + (f" = {default}" if default else "")


def comment_above(lines: list[str], line: int) -> list[str]:
    """The `///` lines over the declaration whose name is in that line, counted from 1."""
    above = reversed(lines[: line - 1])
    head = takewhile(lambda s: s.strip() and not re.search(r"^[^/]*[;{}]\s*(//.*)?$", s), above)
    return [s.strip() for s in reversed(list(head)) if s.strip().startswith("///")]


def declaration(member: Element, lines: list[str], line: int) -> str:
    """A function without its body, or a variable, under its comment."""
    parts = comment_above(lines, line)
    if parameters := [parameter(p) for p in member.iterfind("templateparamlist/param")]:
        parts.append(f"template <{', '.join(parameters)}>")
    start = f"{text(member.find('type'))} {text(member.find('name'))}".strip()
    if member.get("kind") != "function":
        return "\n".join([*parts, lines[line - 1].strip()])
    arguments = [parameter(p) for p in member.iterfind("param")]
    start = ("constexpr " if member.get("constexpr") == "yes" else "") + start.removeprefix(
        "constexpr "
    )
    end = ") const;" if member.get("const") == "yes" else ");"
    unbroken = ", ".join(argument.replace(" ", "\0") for argument in arguments)
    call = fill(f"{start}({unbroken}{end}", 96, subsequent_indent="    ").replace("\0", " ")
    return "\n".join([*parts, call])


def as_written(lines: list[str], line: int) -> str:
    """An enumeration or a concept, up to its semicolon."""
    last = next(
        n for n in range(line - 1, len(lines)) if lines[n].split("//")[0].strip()[-1:] == ";"
    )
    first = line - 2 if lines[line - 2].startswith("template") else line - 1
    code = "\n".join([*comment_above(lines, line), *lines[first : last + 1]])
    return re.sub(r" *// NOLINT.*", "", code)


def place(element: Element) -> tuple[Path, list[str], int]:
    where = element.find("location")
    assert where is not None
    header = Path(where.attrib["file"])
    return header, header.read_text("utf-8").splitlines(), int(where.attrib["line"])


def is_public(entry: Entry) -> bool:
    """Doxygen loses its place among namespaces after some constraints."""
    above = entry.header.read_text("utf-8").splitlines()[: entry.line]
    marks = [line for line in above if re.match(r"(}  // )?namespace", line)]
    return marks[-1] in ("namespace kobalt {", "}  // namespace impl")


def entries(compound: Element) -> Iterator[Entry]:
    name = text(compound.find("compoundname"))
    members = [
        member
        for member in compound.iterfind("sectiondef/memberdef")
        if member.get("prot") == "public" and member.get("kind") != "friend"
    ]
    if name == "kobalt":
        for member in members:
            header, lines, line = place(member)
            is_function = member.get("kind") == "function"
            code = declaration(member, lines, line) if is_function else as_written(lines, line)
            yield Entry(header, line, text(member.find("name")), code)
    elif re.fullmatch(r"kobalt::\w+", name) and compound.get("kind") != "namespace":
        header, lines, line = place(compound)
        if compound.get("kind") == "concept":
            code = as_written(lines, line)
        else:
            head = as_written([*lines[: line - 1], lines[line - 1].split("{")[0] + "{;"], line)
            inner = sorted((place(m)[2], declaration(m, *place(m)[1:])) for m in members)
            body = "".join(f"\n  {s}" for _, member in inner for s in member.splitlines())
            code = (
                head.removesuffix(";").replace("\nclass ", "\nstruct ")
                + body
                + ("\n};" if body else "};")
            )
        yield Entry(header, line, name.removeprefix("kobalt::"), code)


def page(header: Path, found: list[Entry]) -> str:
    """The header's opening comment, and then each name with all its forms."""
    lines = header.read_text("utf-8").splitlines()
    opening = "\n".join(s[3:] for s in takewhile(lambda s: s.startswith("//"), lines))
    opening = re.sub(r"docs/(\w+)\.md", r"[its page](../\1.md)", opening)
    parts = [f"# {header.name}", opening]
    if header.parent.name == "kobalt":
        parts.insert(1, f"`#include <kobalt/{header.name}>`")
    order = {
        entry.name: (entry.name.endswith("_workspace"), entry.line)
        for entry in sorted(found, reverse=True)
    }
    for name, forms in groupby(sorted(found, key=lambda e: (order[e.name], e)), lambda e: e.name):
        parts += [f"## {name}", "```cpp\n" + "\n\n".join(form.code for form in forms) + "\n```"]
    return "\n\n".join(parts) + "\n"


def pages(root: Path) -> dict[str, str]:
    folder = root.resolve() / "batched/kobalt"
    headers = [*sorted(folder.glob("*.hpp")), *(folder / f"core/{name}.hpp" for name in SHARED)]
    with tempfile.TemporaryDirectory() as out:
        inputs = " ".join(f'"{header}"' for header in headers)
        settings = f'{SETTINGS}INPUT = {inputs}\nINCLUDE_PATH = "{folder.parent}"'
        subprocess.run(["doxygen", "-"], input=settings, text=True, cwd=out, check=True)
        found = [
            entry
            for file in Path(out).glob("xml/*kobalt*.xml")
            for compound in parse(file).iterfind("compounddef")
            for entry in filter(is_public, entries(compound))
        ]
    own = {header: [entry for entry in found if entry.header == header] for header in headers}
    return {f"{header.stem}.md": page(header, own[header]) for header in headers if own[header]}
