"""The page and the tables of a study, made from report.json alone."""

from ruleshift.report.page import render, write_report

__all__ = ["render", "write_report"]
