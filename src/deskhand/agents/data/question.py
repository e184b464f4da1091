"""A question on its way to an answer."""

from dataclasses import dataclass, field
from datetime import date

from pydantic import BaseModel

from deskhand.agents.data.memo import Memo
from deskhand.agents.data.statements import Statement
from deskhand.core.catalog import Catalog
from deskhand.core.tool import ToolResult
from deskhand.core.turn import Turn

CATALOG_TOOL = "get_data_catalog"
QUERY_TOOL = "query_data"
KEEP_TOOL = "keep_query"


class Pressed(BaseModel):
    """What the button of a question back carries."""

    picks: dict[str, str] = {}
    follows_up: bool = False


@dataclass(frozen=True)
class Question:
    text: str
    turn: Turn
    catalog: Catalog
    today: date
    memo: Memo | None = None
    """The answer that it follows up."""
    picks: dict[str, str] = field(default_factory=dict)
    is_guess: bool = False
    """The desk is not sure that it is about data."""
    is_long_shot: bool = False
    """The desk takes it for something else, and has found no answer to that."""

    async def run(self, statement: Statement) -> ToolResult:
        arguments = {"sql": statement.sql, "database": statement.database}
        return await self.turn.call_tool(QUERY_TOOL, arguments)
