"""Where a run found its manifest, so that its sources are still found if the project's moves."""

import sqlalchemy as sa
from alembic import op

revision = "0011"
down_revision = "0010"


def upgrade() -> None:
    op.add_column("runs", sa.Column("manifest_folder", sa.Text(), nullable=True))
