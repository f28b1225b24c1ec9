"""report.html: a release as one page that needs neither a server nor a network."""
