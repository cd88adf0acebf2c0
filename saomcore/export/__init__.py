"""Keeping work: project files, tables, reports, and scripts for Python and R."""

from saomcore.export.archive import MAX_PROJECT_BYTES
from saomcore.export.fit_tables import fits_to_csv, fits_to_latex, fits_to_markdown
from saomcore.export.project import PROJECT_SUFFIX, Project, open_project
from saomcore.export.python import model_script, python_call, python_literal, python_script
from saomcore.export.report import html_report
from saomcore.export.rsiena import r_model_script, r_script, rsiena_lacks
from saomcore.export.script import Script
from saomcore.export.tables import to_csv

__all__ = [
    "MAX_PROJECT_BYTES",
    "PROJECT_SUFFIX",
    "Project",
    "Script",
    "fits_to_csv",
    "fits_to_latex",
    "fits_to_markdown",
    "html_report",
    "model_script",
    "open_project",
    "python_call",
    "python_literal",
    "python_script",
    "r_model_script",
    "r_script",
    "rsiena_lacks",
    "to_csv",
]
