"""The files that commands write to report their results: pages, pictures and tables of data."""
