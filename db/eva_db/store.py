"""The queries, inside one transaction."""

from eva_db.queries.base import BATCH, Pair, Tries
from eva_db.queries.history import HistoryQueries
from eva_db.queries.intake import Arrival, IntakeQueries, Item, Rejection
from eva_db.queries.predictions import MethodQueries, PredictionQueries, StoredMethod
from eva_db.queries.targets import TargetQueries

__all__ = ["BATCH", "Arrival", "Item", "Pair", "Rejection", "Store", "StoredMethod", "Tries"]


class Store(TargetQueries, MethodQueries, PredictionQueries, IntakeQueries, HistoryQueries):
    pass
