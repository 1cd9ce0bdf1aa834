"""Advice, bidding charts and game reviews for people, all from one evaluation of a position."""
