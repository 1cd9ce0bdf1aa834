"""Games in Euchre Game Notation (EGN), read and written."""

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
