"""A model as a newcomer would add it: support vector regression."""

import numpy as np
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.svm import SVR

from soilspec_cli.common.settings import Positive
from soilspec_cli.models.base import Model


class SupportVectors(Model):
    stored = ("transform_", "gamma_", "vectors_", "weights_", "intercept_")

    def __init__(self, cost: Positive = 100.0, *, target_transform="none"):
        self.cost = cost
        self.target_transform = target_transform

    def fit(self, X, y, groups=None):
        X, z = self._training(X, y)
        self.gamma_ = 0.02 / X.var(axis=0).sum()
        svr = SVR(C=self.cost, gamma=self.gamma_, epsilon=0.01).fit(X, z)
        self.vectors_, self.weights_ = svr.support_vectors_, svr.dual_coef_[0]
        self.intercept_ = svr.intercept_[0]
        return self

    def predict(self, X):
        kernel = rbf_kernel(self._spectra(X), self.vectors_, gamma=self.gamma_)
        return self.transform_.inverse(kernel @ self.weights_ + self.intercept_)

    def diagnostics(self):
        return {"support_vectors": np.size(self.weights_)}


class Forgetful(SupportVectors):
    stored = SupportVectors.stored[:-1]
