"""TEMPORARY"""

import importlib

FIGURES = importlib.import_module("euchre_evaluation.stats").FIGURES
