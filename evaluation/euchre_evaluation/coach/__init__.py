"""Coaching for human players: advice, bidding charts and game reviews.

All of them get their figures from `judge.py`.
"""
