"""What following the secrets finds. Earlier verdicts stay, marked as sampled."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("builds", sa.Column("expect_wiped", sa.JSON(none_as_null=True)))
    op.add_column("results", sa.Column("timing_basis", sa.Text()))
    op.add_column("results", sa.Column("exposure", sa.Text()))
    op.add_column("results", sa.Column("residue", sa.JSON(none_as_null=True)))
    for name in ("secret_spread", "secret_stack_bytes", "secret_register_bytes"):
        op.add_column("results", sa.Column(name, sa.BigInteger()))
    op.execute(
        "UPDATE results SET timing_basis = 'sampled' "
        "WHERE timing != 'public' AND method != 'imported'"
    )
