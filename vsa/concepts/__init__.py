"""Paper 1's concept learner, and the interfaces of the parts that plugins supply to it."""

from vsa.concepts.components import Component, Encoder, Executor, Loss, Preparer, Scorer
from vsa.concepts.learner import ConceptLearner
from vsa.concepts.passes import Pass
from vsa.concepts.space import ConceptSpace

__all__ = [
    "Component",
    "ConceptLearner",
    "ConceptSpace",
    "Encoder",
    "Executor",
    "Loss",
    "Pass",
    "Preparer",
    "Scorer",
]
