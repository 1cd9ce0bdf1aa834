"""A batched agent that does almost no work. It has its own file so that a worker loads it fast."""

from euchre_env import Views
from euchre_env.core.state import Array


class FirstLegal:
    def act(self, views: Views) -> Array:
        _, masks = views.observations()
        return masks.argmax(1)
