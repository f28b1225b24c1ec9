"""The pipeline's stages. Each reads staged tables and, unless they are up to date, writes its own or publishes."""
