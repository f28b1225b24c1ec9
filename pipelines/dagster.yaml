# The Dagster instance of a home, and of `dagster dev` in a checkout.
telemetry:
  enabled: false
nux:
  enabled: false
concurrency:
  runs:
    max_concurrent_runs: 1
# Progress and warnings go to the run's log.
python_logs:
  managed_python_loggers: [claimbase]
  python_log_level: INFO
# Capturing standard output costs two processes a run, and the steps print nothing.
compute_logs:
  module: dagster._core.storage.noop_compute_log_manager
  class: NoOpComputeLogManager
# The sensor looks every few seconds; its idle ticks need not be kept.
retention:
  sensor:
    purge_after_days:
      skipped: 1
