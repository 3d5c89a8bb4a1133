"""The finished tables behind each page, which `eva_reports` draws."""

from eva_jury.study.reporting.comparison import comparison_html, comparison_page, write_comparison
from eva_jury.study.reporting.consensus import consensus_html, write_consensus
from eva_jury.study.reporting.report import evaluation_html, report_page, write_report

__all__ = [
    "comparison_html",
    "comparison_page",
    "consensus_html",
    "evaluation_html",
    "report_page",
    "write_comparison",
    "write_consensus",
    "write_report",
]
