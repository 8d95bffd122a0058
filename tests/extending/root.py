"""A step as a newcomer would add it: a root of each value."""

from soilspec_cli.common.settings import Count
from soilspec_cli.preprocess.step import Step


class Root(Step):
    needs_wavelengths = False

    def __init__(self, degree: Count = 2):
        self.degree = degree

    def apply(self, X):
        return X ** (1 / self.degree)
