"""Measuring persona drift: model clients, probes, judges, statistics and reports."""
