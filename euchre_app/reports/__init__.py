"""The plots and data files that commands write beside their reports."""
