"""Figures and reports from bloomlab's run folders."""
