"""Trains the model that reads claims. Only `claimbase train` imports this package, which needs the `train` extra."""

import os

# The hub's client reads this once, when it loads.
os.environ["HF_HUB_DISABLE_TELEMETRY"] = "1"
