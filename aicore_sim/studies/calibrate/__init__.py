"""Fits a chip's numbers to times that were measured on a card."""

from aicore_sim.studies.calibrate.fitting import Fit, determined, fit
from aicore_sim.studies.calibrate.measurement import Measurement, Times, predict
from aicore_sim.studies.calibrate.parameters import with_values

__all__ = ["Fit", "Measurement", "Times", "determined", "fit", "predict", "with_values"]
