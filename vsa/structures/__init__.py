"""Plain data: vocabularies, programs, boxes, batches and scores."""

from vsa.structures.batches import ObjectBatch, QuestionBatch, to_device
from vsa.structures.boxes import Detections, clip_boxes, jitter_boxes, match_boxes
from vsa.structures.compiler import Column, ProgramBatch, compile_program
from vsa.structures.operations import (
    OPERATIONS,
    Argument,
    Operation,
    Type,
    find_operation,
    operation,
)
from vsa.structures.programs import Program, Step
from vsa.structures.scores import CERTAIN, IMPOSSIBLE, Answers, Features, Scores, ScoreTables
from vsa.structures.steps import StepTables, step_confidence
from vsa.structures.vocabulary import Vocabulary, normalize_answer

__all__ = [
    "CERTAIN",
    "IMPOSSIBLE",
    "OPERATIONS",
    "Answers",
    "Argument",
    "Column",
    "Detections",
    "Features",
    "ObjectBatch",
    "Operation",
    "Program",
    "ProgramBatch",
    "QuestionBatch",
    "ScoreTables",
    "Scores",
    "Step",
    "StepTables",
    "Type",
    "Vocabulary",
    "clip_boxes",
    "compile_program",
    "find_operation",
    "jitter_boxes",
    "match_boxes",
    "normalize_answer",
    "operation",
    "step_confidence",
    "to_device",
]
