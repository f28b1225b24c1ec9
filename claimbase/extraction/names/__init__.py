"""Canonical keys for metrics, baselines and benchmarks."""
