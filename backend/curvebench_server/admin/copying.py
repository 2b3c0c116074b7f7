"""Copies every table of the metadata from one database to another, of either kind."""

from sqlalchemy import Connection, func, insert, inspect, literal, select

from curvebench_server.tables import metadata

_BATCH_ROWS = 5000


def copy_tables(source: Connection, target: Connection) -> None:
    """Each side should be in one transaction, and the target's tables must be empty."""
    for table in metadata.sorted_tables:
        # In this order a row follows any that it refers to, as a retry does the run before it.
        rows = select(table).order_by(*table.primary_key).execution_options(yield_per=_BATCH_ROWS)
        with source.execute(rows) as result:
            for batch in result.mappings().partitions():
                target.execute(insert(table), [dict(row) for row in batch])
    if target.dialect.name == "postgresql":
        _continue_sequences(target)
        target.exec_driver_sql(f"ANALYZE {', '.join(metadata.tables)}")


def _continue_sequences(connection: Connection) -> None:
    """SQLite counts on from the highest id by itself."""
    for table in metadata.sorted_tables:
        if (column := table.autoincrement_column) is not None:
            sequence = func.pg_get_serial_sequence(table.name, column.name)
            connection.execute(select(func.setval(sequence, func.max(column))))


def count_rows(connection: Connection) -> int:
    counts = (select(func.count()).select_from(table) for table in metadata.sorted_tables)
    return sum(connection.execute(count).scalar_one() for count in counts)


def holds_rows(connection: Connection) -> bool:
    """Works on any schema, and on none."""
    present = metadata.tables.keys() & inspect(connection).get_table_names()
    firsts = (select(literal(1)).select_from(metadata.tables[name]).limit(1) for name in present)
    return any(connection.scalar(first) for first in firsts)
