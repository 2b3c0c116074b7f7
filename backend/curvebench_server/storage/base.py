"""The base of all tables, with column types that behave alike on SQLite and PostgreSQL.

Tables have no relationships, so nothing can load lazily: every join is written out.
"""

import json
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, ClassVar, Literal

from sqlalchemy import (
    JSON,
    BigInteger,
    BindParameter,
    ColumnElement,
    DateTime,
    Dialect,
    Integer,
    MetaData,
    SQLColumnExpression,
    Text,
    TypeDecorator,
    bindparam,
    text,
)
from sqlalchemy.ext.compiler import compiles
from sqlalchemy.orm import DeclarativeBase
from sqlalchemy.sql.compiler import SQLCompiler
from sqlalchemy.sql.functions import FunctionElement

BigId = BigInteger().with_variant(Integer, "sqlite")  # only INTEGER counts up by itself there

NO_TEXT = text("''")
"""An empty string as a column's default in the database."""


def now() -> datetime:
    return datetime.now(UTC)


def written_out(ids: Iterable[int]) -> BindParameter[list[int]]:
    """For `in_`: puts ids into the statement's text, where their number has no limit."""
    return bindparam(None, list(ids), expanding=True, literal_execute=True)


def one_of(
    column: SQLColumnExpression[Any], values: Iterable[int | str | None]
) -> ColumnElement[bool]:
    """Like `in_`, for thousands of values that an index finds: they travel as one JSON array."""
    return _OneOf(column, bindparam(None, json.dumps(list(values)), Text))


class _OneOf(FunctionElement[bool]):
    inherit_cache = True


@compiles(_OneOf, "sqlite")
def _one_of_on_sqlite(element: _OneOf, compiler: SQLCompiler, **options: Any) -> str:
    column, values = (compiler.process(clause, **options) for clause in element.clauses)
    return f"{column} IN (SELECT value FROM json_each({values}))"


@compiles(_OneOf, "postgresql")
def _one_of_on_postgresql(element: _OneOf, compiler: SQLCompiler, **options: Any) -> str:
    column, values = (compiler.process(clause, **options) for clause in element.clauses)
    kind = next(iter(element.clauses)).type.compile(compiler.dialect)
    return f"{column} IN (SELECT json_array_elements_text(({values})::json)::{kind})"


class UtcTime(TypeDecorator[datetime]):
    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        if value is None:
            return None
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


class AnyText(TypeDecorator[str]):
    """Replaces NUL and lone surrogates, which a database would refuse."""

    impl = Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.encode(errors="replace").decode().replace("\0", "\ufffd")


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        str: AnyText,
        Literal: AnyText,
        datetime: UtcTime,
        dict[str, Any]: JSON(none_as_null=True),
    }
