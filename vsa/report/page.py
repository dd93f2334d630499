"""Puts a report's sections together into one HTML file that needs no other."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from importlib import resources
from itertools import groupby
from pathlib import Path

import torch

from vsa.config import CfgNode
from vsa.errors import UserError
from vsa.files import atomic_write, is_users_own, read_versioned
from vsa.plugins import load_plugins
from vsa.report import overview
from vsa.report.blocks import (
    Block,
    Heading,
    Headline,
    Note,
    Picture,
    Section,
    Table,
    numeric_columns,
    texts,
)
from vsa.report.figures import chart_style
from vsa.report.run import Run
from vsa.report.study import STUDY_VERSION, study_sections
from vsa.report.study_charts import study_charts

logger = logging.getLogger(__name__)

UNDRAWN = "This section could not be drawn."
PAGE_MARK = "· vsa</title>"

Builders = Mapping[str, Callable[[Run], Sequence[Block]]]


def write_report(folder: Path, cfg: CfgNode | None = None) -> Path:
    """Writes `folder`/report.html: for the run that `cfg` describes, or else for a study."""
    with chart_style(), torch.no_grad():
        if cfg is None:
            summary = read_versioned(folder / "study.json", STUDY_VERSION)
            title, kind = summary["title"], "Study"
            sections = study_sections(summary, study_charts(summary))
        else:
            title = folder.resolve().name
            kind = f"Run of {cfg.MODEL.META_ARCHITECTURE}, seed {cfg.SEED}"
            sections = run_sections(Run(folder, cfg))
    path = folder / "report.html"
    gaps = sum(UNDRAWN in getattr(b, "text", "") for section in sections for b in section.blocks)
    if gaps and path.is_file() and gaps > path.read_bytes().count(UNDRAWN.encode()):
        logger.warning("%s has more sections than can be drawn now, so it stays as it is.", path)
        path = folder / "report_partial.html"
    return write_page(path, title, kind, sections)


def write_page(path: Path, title: str, kind: str, sections: Sequence[Section]) -> Path:
    """Writes one HTML file that needs no other. `kind` is a line above the title."""
    if is_users_own(path, PAGE_MARK):
        raise UserError(f"{path} was not written by vsa, and would be replaced. Rename it.")
    with atomic_write(path) as stream:
        stream.writelines(part.encode(errors="replace") for part in render(title, kind, sections))
    return path


def run_sections(run: Run) -> list[Section]:
    offers, failures = load_plugins(tuple(run.cfg.PLUGINS)).attempt("report_sections", run=run)
    offered = [section for sections in offers for section in sections]
    for plugin, problem, _ in failures:  # one plugin must not cost the whole page
        logger.warning(problem)
        offered.append(Section(Path(plugin).name, [Note(problem)]))
    before: Builders = {"Results": overview.results, "Training": overview.curves}
    sections = arrange(run, before, offered, {"Settings": overview.settings})
    return [section for section in sections if section.blocks]


def arrange(
    run: Run, before: Builders, offered: Sequence[Section], after: Builders
) -> list[Section]:
    """An offered section that has the title of a builder takes its place."""
    by_title = {section.title: section for section in offered}

    def build(builders: Builders) -> list[Section]:
        return [by_title.get(title) or _attempt(title, run, b) for title, b in builders.items()]

    added = [section for section in offered if section.title not in {*before, *after}]
    return [*build(before), *added, *build(after)]


def _attempt(title: str, run: Run, builder: Callable[[Run], Sequence[Block]]) -> Section:
    """A run that was copied without its data or weights still gets the sections that it can."""
    try:
        return Section(title, builder(run))
    except UserError as error:
        logger.warning("The report lacks its section %s. %s", title, error)
        return Section(title, [Note(f"{UNDRAWN} {error}")])


def render(title: str, kind: str, sections: Sequence[Section]) -> Iterator[str]:
    import jinja2  # here, since `vsa ask` loads this package and must start quickly

    templates = resources.files("vsa.report")
    environment = jinja2.Environment(
        loader=jinja2.FunctionLoader(lambda name: (templates / name).read_text("utf-8")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.tests.update(
        heading=lambda block: isinstance(block, Heading),
        headline=lambda block: isinstance(block, Headline),
        note=lambda block: isinstance(block, Note),
        table=lambda block: isinstance(block, Table),
        picture=lambda block: isinstance(block, Picture),
    )
    environment.filters.update(
        in_rows=lambda blocks: [list(row) for _, row in groupby(blocks, type)],
        numeric_columns=numeric_columns,
        texts=texts,
    )
    return environment.get_template("page.jinja").generate(
        title=title, kind=kind, sections=sections
    )
