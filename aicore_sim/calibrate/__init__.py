"""Fits a chip's numbers to times that were measured on a card."""

from aicore_sim.calibrate.fitting import Fit, fit
from aicore_sim.calibrate.measurement import Measurement, Times, predict
from aicore_sim.calibrate.parameters import with_values

__all__ = ["Fit", "Measurement", "Times", "fit", "predict", "with_values"]
