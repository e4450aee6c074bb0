"""The page of a study, made from report.json alone."""

from ruleshift.report.page import render

__all__ = ["render"]
