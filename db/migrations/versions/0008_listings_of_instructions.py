"""Each result's disassembly, with the cycles of every instruction."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.add_column("results", sa.Column("listing", sa.Text(), nullable=True))
