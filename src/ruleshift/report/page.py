"""A Report as one HTML file with nothing to fetch, and its tables as CSV."""

import base64
from pathlib import Path

import jinja2
import pydantic_core

from ruleshift import drawing
from ruleshift.arena.estimate import Estimate
from ruleshift.balance import measures, wording
from ruleshift.balance.casting.cast import second_plies
from ruleshift.balance.findings import Report
from ruleshift.balance.schedule import HEADLINE_GAMES
from ruleshift.balance.words.pieces import by_value, new_pieces
from ruleshift.files import write_file
from ruleshift.report import figures, results
from ruleshift.report.character import character_tables
from ruleshift.report.marking import marked
from ruleshift.report.table import TEXT, Table


def write_report(report: Report, folder: Path) -> Path:
    """Write report.json, report.html and tables/*.csv. Returns the path of the page."""
    write_file(folder / "report.json", report.model_dump_json() + "\n")
    for name, table in tables_of(report).items():
        path = folder / "tables" / f"{name}.csv"
        if table:
            write_file(path, _spreadsheet(table))
        else:
            path.unlink(missing_ok=True)
    write_file(folder / "report.html", render(report))
    return folder / "report.html"


def tables_of(report: Report) -> dict[str, Table]:
    return {each.name: each for each in (*results.result_tables(report), *character_tables(report))}


def render(report: Report) -> str:
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("ruleshift.report"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    templates.policies["json.dumps_kwargs"] = {
        "default": pydantic_core.to_jsonable_python,
        "separators": (",", ":"),
    }
    templates.filters.update(number="{:,}".format, download=_download)
    templates.tests["estimate"] = lambda cell: isinstance(cell, Estimate)
    topics = figures.topics_of(report)
    templates.globals.update(
        report=report,
        topics=topics,
        tables=tables_of(report),
        say=wording,
        names=results,
        plan=figures,
        measures=measures,
        drawing=drawing,
        marked=marked,
        by_value=by_value,
        new_pieces=new_pieces,
        second_plies=second_plies,
        headline_games=HEADLINE_GAMES,
        text_style=TEXT,
    )
    return templates.get_template("report.html").render(title=_title(topics))


def _title(topics: list[figures.Topic]) -> str:
    baselines = {topic.game.baseline for topic in topics}
    if len(topics) == 1:
        return topics[0].title
    if len(baselines) == 1 and topics[0].baseline:
        return f"{len(topics)} variants compared with {topics[0].baseline.name}"
    return wording.listed(topic.game.name for topic in topics)


def _spreadsheet(table: Table) -> bytes:
    """With the mark by which spreadsheets know UTF-8."""
    return table.csv().encode("utf-8-sig")


def _download(table: Table) -> str:
    return "data:text/csv;base64," + base64.b64encode(_spreadsheet(table)).decode()
