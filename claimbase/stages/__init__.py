"""The pipeline's stages. Each reads staged tables, and writes its own unless they are up to date."""
