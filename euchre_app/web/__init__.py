"""The browser table of `euchre play`: a local web server, and the page in `static/`."""
