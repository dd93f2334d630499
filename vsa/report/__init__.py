"""The HTML report of a run or a study, and the parts from which plugins build their sections."""

from vsa.report.audit import dependence_blocks, group_blocks
from vsa.report.blocks import Heading, Headline, Note, Picture, Section, Table, heat_map
from vsa.report.drawing import draw_boxes, thumbnail
from vsa.report.figures import new_figure
from vsa.report.page import write_page
from vsa.report.page import write_report as write_report  # for the core only
from vsa.report.run import Run

__all__ = [
    "Heading",
    "Headline",
    "Note",
    "Picture",
    "Run",
    "Section",
    "Table",
    "dependence_blocks",
    "draw_boxes",
    "group_blocks",
    "heat_map",
    "new_figure",
    "thumbnail",
    "write_page",
]
