"""Playing a duplicate match, and estimating its result with intervals.

A feature describes the matches that it wants as `Match` values, plays each into a `Tally`, and
reads the tallies. Read the modules in this order:

1. `match` describes a match, and `boards` has what a batch of it yields.
2. `duplicate` plays those batches.
3. `play` shows them to the watchers until a rule from `stopping` ends the match.
4. `tally` adds them up, with the estimators of `intervals`, into what `results` shows.
5. `comparisons` compares tallies of the same deals, and `store` keeps tallies in a file.
"""
