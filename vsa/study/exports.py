"""A study's results for a spreadsheet and for a paper."""

from dataclasses import replace
from pathlib import Path

from vsa.errors import UserError
from vsa.files import atomic_write, is_users_own
from vsa.report.blocks import Table, texts
from vsa.report.page import PAGE_MARK
from vsa.report.study import Summary, result_tables, study_markdown, verdict_table
from vsa.sheets import write_csv

CSV_HEADER = ("variant", "dataset", "metric", "mean", "std", "low", "high", "seeds", "note")
LATEX_SIGNS = {
    **{sign: f"\\{sign}" for sign in "#$%&_{}"},
    **{"\\": r"\textbackslash{}", "^": r"\textasciicircum{}", "~": r"\textasciitilde{}"},
    **{"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"},
    **{"[": "{[}", "*": "{*}", "±": r"$\pm$", "–": "--"},  # a row's end would take [ and *
}


LATEX_START = r"% Needs \usepackage{booktabs}."
MARKS = {
    "study.json": '"format_version"',
    "study.md": "\n## Results\n",
    "study.csv": ",".join(CSV_HEADER),
    "study.tex": LATEX_START,
    "report.html": PAGE_MARK,
}


def refuse_users_files(folder: Path) -> None:
    for name, mark in MARKS.items():
        if is_users_own(folder / name, mark):
            raise UserError(
                f"{folder / name} was not written by a study, which would replace it. Rename it, "
                "or choose another OUTPUT_DIR."
            )


def write_exports(folder: Path, summary: Summary) -> None:
    rows = [
        [
            *(cell[key] for key in CSV_HEADER[:5]),
            *(cell["interval"] or (None, None)),
            len(cell["values"]),
            summary["notes"].get(cell["variant"], ""),
        ]
        for cell in summary["cells"]
    ]
    write_csv(folder / "study.csv", CSV_HEADER, rows)
    tables = [_latex(table, summary["title"]) for table in result_tables(summary, intervals=False)]
    tables += (
        [_latex(replace(verdict_table(summary), caption="tests"), summary["title"])]
        if summary["tests"]
        else []
    )
    latex = "\n".join([LATEX_START, *tables])
    for name, text in (("study.md", study_markdown(summary)), ("study.tex", latex)):
        with atomic_write(folder / name) as stream:
            stream.write(text.encode())


def _latex(table: Table, title: str) -> str:
    header, *rows = (
        " & ".join(map(_escape, row)) + r" \\" for row in (table.header, *texts(table))
    )
    lines = [
        r"\begin{table}",
        r"\centering",
        rf"\caption{{{_escape(f'{title}: {table.caption}')}}}",
        rf"\begin{{tabular}}{{l{'r' * (len(table.header) - 1)}}}",
        *(r"\toprule", header, r"\midrule", *rows, r"\bottomrule"),
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join(lines) + "\n"


def _escape(text: str) -> str:
    return "".join(LATEX_SIGNS.get(sign, sign) for sign in " ".join(text.split()))
