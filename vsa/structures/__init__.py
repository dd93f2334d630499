"""Plain data: vocabularies, programs, boxes, batches and scores."""

from vsa.structures.batches import ObjectBatch, QuestionBatch, to_device
from vsa.structures.boxes import Detections, clip_boxes, jitter_boxes, match_boxes
from vsa.structures.compiler import Column, ProgramBatch, compile_program
from vsa.structures.operations import OPERATIONS, Argument, Operation, Type
from vsa.structures.programs import Program, Step
from vsa.structures.scores import CERTAIN, IMPOSSIBLE, Answers, Features, Scores, ScoreTables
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
    "Type",
    "Vocabulary",
    "clip_boxes",
    "compile_program",
    "jitter_boxes",
    "match_boxes",
    "normalize_answer",
    "to_device",
]
