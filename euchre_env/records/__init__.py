"""Reading and writing game records in Euchre Game Notation (EGN), a JSON format.

As in the notation, "deal" here means a whole hand, from the bidding to the last trick. A record may
leave cards out or name them only in part. The reader keeps whatever follows for certain.

A file is read by these modules, in this order:

- `reading` parses the file, and `notation` validates its structure.
- `inference` tries every upcard and trump suit that a deal allows, and keeps what they agree on.
- `replay` runs one such interpretation on the engine. `card_names` turns each name into the set of
  cards that it may mean, `known_cards` tracks who held what, and `deduction` narrows the sets.
- `scoring` works out the score before each deal.

The result is a `GameRecord`, which holds a `RecordedDeal` for each deal.
"""

from euchre_env.records.deal import RecordedDeal
from euchre_env.records.reading import GameRecord, parse_record, read_games, read_record
from euchre_env.records.writing import check_recordable, record_files, write_record

__all__ = [
    "GameRecord",
    "RecordedDeal",
    "check_recordable",
    "parse_record",
    "read_games",
    "read_record",
    "record_files",
    "write_record",
]
