"""Results as the commands present them: text for the terminal, tables and plots."""
