"""Coaching for human players: advice, bidding charts and game reviews.

All of them get their figures from `judge.py`, so start there. `advice.py` and `charts.py` each make
one result from those figures. A review is built up from `decision.py` through `deal_review.py` and
`review.py`, for one game, to `reviews.py`, for several. `reasons/` puts a mistake into words.
"""
