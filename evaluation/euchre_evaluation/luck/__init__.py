"""Ratings with the luck of the cards taken out, for matches and for reviews of people's games.

By the performance difference lemma (Kakade and Langford, 2002), a player's value less that of a
reference policy is the expected sum, over the player's decisions, of `Q(action) - Q(reference's
action)`. `Q` is the result when the reference plays on in the player's place. A departure is a
decision at which the two actions differ, and every other term is zero. As in AIVAT (Burch et al.,
2018), each departure is averaged over the hidden cards of the seats whose policies are known, which
removes most of the luck. A hand is one episode, from the deal to the score.
"""
