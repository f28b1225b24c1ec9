"""Which records hold the same abstract, and which abstracts are versions of one paper."""
