"""Ratings with the luck of the cards taken out, for matches and for people's recorded games.

The rated player has one or both seats of a team, and may follow any policy. All other seats hold
known players: rule bots or networks, whose policies we can compute. The reference is a known policy
too, usually the opponents'. Its own value in the rated seats is measured on fresh deals, for each
hand's dealer and score, so the argument below holds hand by hand in a whole game too.

By the performance difference lemma (Kakade and Langford, 2002), the rated player's value in a hand
less the reference's is the expected sum, over the player's decisions, of `Q(action) - Q(reference's
action)`. `Q` is the result of rollouts in which the reference plays on in the player's place. A
departure is a decision at which the two actions differ, and every other term is zero.

As in AIVAT (Burch et al., 2018), each term is replaced by its mean over the posterior of the hidden
cards, which removes most of the luck. The mean of a conditional mean is the mean itself, so this
adds no bias as long as the posterior is right. It is right for these reasons:

- A known player's moves have a likelihood that we can compute for any cards. A rated player's do
  not, so we condition on the true cards of each rated seat that has moved. Its moves then say
  nothing more about the other cards, provided that it reads only its own view.
- A known network is too slow for all of a seat's possible cards. It gets a subset: the cards that
  the seat really holds, and others that are drawn uniformly. Forcing the true cards in leaks
  nothing, because a given subset is equally likely whichever of its members is the true one. The
  posterior given the subset is therefore the full posterior restricted to it, and we have only
  conditioned on one more thing. A subset without the true cards would give a biased ratio.
- The seats' cards are combined into deals by rejection sampling. If that finds none, the true deal
  is used. Whether that happens depends only on what we have conditioned on, and given that, the
  true deal is itself a draw from the posterior.

One approximation remains. A posterior with too many worlds is sampled, and the sample's weights are
normalized. If the known players are stochastic, those weights are unequal, which gives a bias of
the order of one over the number of worlds: 150 with a network at the table, and otherwise 1,000.
Where a record's other players are not known at all, a model stands in for them, and the rating is
marked as approximate.

Read `known_table.py` first, with `departures.py`. `adjuster.py` applies it to a match, and
`recorded_games.py` to a record. `intervals.py` gives both their intervals.
"""
