"""The pipeline's stages as plain functions from frames to frames."""
