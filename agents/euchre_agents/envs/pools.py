"""What every environment with seated agents says about them."""

from euchre_agents.envs.seated_tables import SeatedTables
from euchre_agents.pool import Pool


class WithPools:
    _tables: SeatedTables

    def set_players(self, *, partner: Pool | None = None, opponents: Pool | None = None) -> None:
        """Replace either pool, from each table's next episode on."""
        self._tables.set_players(partner, opponents)

    def players(self) -> list[dict[str, str]]:
        """For each table, the names of the `partner` and the `opponents` drawn for this episode."""
        return self._tables.players()
