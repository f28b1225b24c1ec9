"""Thin Dagster assets and checks around the library's stages."""
