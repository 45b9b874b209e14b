"""Attackers, measures, experiments and reports."""
