"""Self-contained HTML pages for game reviews and bidding charts. Users' text is always escaped."""
