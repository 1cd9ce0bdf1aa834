"""What a run has whatever its algorithm: a budget, a folder, reports, ranks and co-players."""
