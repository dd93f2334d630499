"""The model of a label table: pretrained features, and an estimator that is fitted to them."""

from vsa.classifier.model import Classifier, model_of_labels

__all__ = ["Classifier", "model_of_labels"]
