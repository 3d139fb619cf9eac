"""How far each table's ids have got. The rows alone do not say, since the latest may be deleted."""

from sqlalchemy import Connection, Table, column, func, select
from sqlalchemy import table as unreflected

_SQLITE = unreflected("sqlite_sequence", column("name"), column("seq"))


def last_id(connection: Connection, table: Table) -> int | None:
    if (id := table.autoincrement_column) is None:
        return None
    if connection.dialect.name == "postgresql":
        sequence = func.pg_get_serial_sequence(table.name, id.name)
        counter = select(func.pg_sequence_last_value(sequence))
    elif _has_counters(connection):
        counter = select(_SQLITE.c.seq).where(_SQLITE.c.name == table.name)
    else:
        return None
    last: int | None = connection.scalar(counter)
    return last


def continue_after(connection: Connection, table: Table, last: int | None) -> None:
    """Or after the table's own rows, of which PostgreSQL's sequences take no notice."""
    if (id := table.autoincrement_column) is None:
        return
    if connection.dialect.name == "postgresql":
        sequence = func.pg_get_serial_sequence(table.name, id.name)
        connection.execute(select(func.setval(sequence, func.greatest(func.max(id), last or None))))
    elif last and _has_counters(connection):
        connection.execute(_SQLITE.delete().where(_SQLITE.c.name == table.name))
        connection.execute(_SQLITE.insert().values(name=table.name, seq=last))


def _has_counters(connection: Connection) -> bool:
    """The first release's tables have none."""
    return connection.dialect.has_table(connection, _SQLITE.name)
