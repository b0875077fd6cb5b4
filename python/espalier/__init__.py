"""Explore loop schedules: load a loop nest, transform it, check it, time it and call it.

    s = espalier.load("matmul.c")
    s.interchange("j", "k").legal
    s.measure(sizes={"n": 500}).speedup
    s.compile()(n, C, A, B)
"""

from . import _native, steps
from .errors import Cancelled, Error
from .figure import Figure
from .kernel import Kernel, KernelParameter
from .results import Instance, Measurement, Trial, TuneProgress, Tuning, Verdict, Witness
from .schedule import Schedule, catalog, load, scan
from .tree import Node
from .views import (Array, Dependence, FileContents, Model, Region, RejectedLoop, Statement,
                    StepArgument, StepInfo, Suggestion)

# The catalog comes as the classes above, so they must be here first.
steps.add_methods(catalog())

__version__ = _native.version

__all__ = [
    "Array", "Cancelled", "Dependence", "Error", "Figure", "FileContents", "Instance", "Kernel",
    "KernelParameter", "Measurement", "Model", "Node", "Region", "RejectedLoop", "Schedule",
    "Statement", "StepArgument", "StepInfo", "Suggestion", "Trial", "TuneProgress", "Tuning",
    "Verdict", "Witness", "catalog", "load", "scan",
]
