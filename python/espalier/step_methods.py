"""The base class that steps.py gives its methods. step_methods.pyi declares them."""

from abc import ABC, abstractmethod

from .results import Verdict


class StepMethods(ABC):
    """The part of Schedule that is made from the catalog."""

    @abstractmethod
    def apply(self, step: str, force: bool = False) -> Verdict:
        """Judges and takes the step that a method has put into words."""
