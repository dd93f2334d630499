"""Paper 1's concept learner, and the interfaces of the parts that plugins supply to it."""

from vsa.concepts.chain import check_chain
from vsa.concepts.components import Component, Encoder, Executor, Loss, Sampler, Scorer
from vsa.concepts.examples import Examples
from vsa.concepts.learner import ConceptLearner
from vsa.concepts.open_learner import OpenLearner, View
from vsa.concepts.passes import Pass
from vsa.concepts.perceiver import Perceiver
from vsa.concepts.preparer import Preparer
from vsa.concepts.space import ConceptSpace
from vsa.concepts.survey import Survey
from vsa.concepts.world import World

__all__ = [
    "Component",
    "ConceptLearner",
    "ConceptSpace",
    "Encoder",
    "Examples",
    "Executor",
    "Loss",
    "OpenLearner",
    "Pass",
    "Perceiver",
    "Preparer",
    "Sampler",
    "Scorer",
    "Survey",
    "View",
    "World",
    "check_chain",
]
