"""Our game for OpenSpiel. Importing this registers it with pyspiel as `python_euchre_rl`."""

from euchre_env._support.extras import import_extra

import_extra("pyspiel", "openspiel", "euchre_env.openspiel")

from euchre_env.openspiel.game import GAME_NAME, EuchreGame, EuchreState, endgame  # noqa: E402

__all__ = ["GAME_NAME", "EuchreGame", "EuchreState", "endgame"]
