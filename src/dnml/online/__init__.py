"""Predictors that code a stream one value at a time: `predict`, `update` and `code_length`."""

from dnml.online.categorical import JeffreysCategorical, SNMLCategorical
from dnml.online.gaussian import JeffreysGaussian
from dnml.online.predictor import Prediction, Predictor
from dnml.online.regression import SNMLAutoregression, SNMLRegression
from dnml.online.spike import SpikeAndTailsLocation, SpikeAndTailsLogistic, SpikeAndTailsRegression

__all__ = [
    "JeffreysCategorical",
    "JeffreysGaussian",
    "Prediction",
    "Predictor",
    "SNMLAutoregression",
    "SNMLCategorical",
    "SNMLRegression",
    "SpikeAndTailsLocation",
    "SpikeAndTailsLogistic",
    "SpikeAndTailsRegression",
]
