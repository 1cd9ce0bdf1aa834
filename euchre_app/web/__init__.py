"""The browser table of `euchre play`: a local web server, and the page in `static/`.

| key | what it does |
| --- | --- |
| `1`-`7` | Chooses the card or bid with that number. |
| `←` `→`, `Enter` | Moves between the choices, and takes one. |
| `P` | Passes. |
| `H` | Gives a hint. The best action's label is gold, and those that tie with it get a gold rim. |
| `N`, `Enter` | Deals the next hand. |
| `R` | Opens the review of the game's finished hands. The menu has it too. |

A key that is pressed twice within half a second makes one move, as a double click does.

A change in the menu starts a new game with new cards, and asks first if a game is under way. The
browser remembers your changes in a cookie, which applies whichever port the server uses.
Command-line options take precedence over it.

Reloading the page keeps the game, and other tabs show the same game. Games live only in the server:
after a restart, the page says that this is a new game. Until then, the review of an earlier game
can be reloaded.

`--record` saves the game after every hand. Each game gets a new record: `game.egn`, `game-2.egn`
and so on. It never replaces another game, even when several tables record to the same folder.

Your own agents are seated as in a match, with a separate process for each seat. If one fails, the
terminal shows the error and the game is kept. Reload the page to start that agent afresh. The page
can choose only among the built-in agents and those named on the command line.

The server listens on loopback only, and needs no network. It refuses requests from other web sites,
but other programs on your machine can reach it. Until a hand is over, it sends only what South may
see.
"""
