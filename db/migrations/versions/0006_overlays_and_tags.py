"""Overlays and tags."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    for table in ("projects", "runs", "builds", "bisections"):
        op.add_column(table, sa.Column("overlay", sa.Text(), nullable=False, server_default=""))
    for table in ("runs", "checks"):
        op.add_column(table, sa.Column("given_overlay", sa.Text()))
    op.create_table(
        "overlaid_commits",
        sa.Column("commit_id", sa.Integer(), nullable=False),
        sa.Column("overlay", sa.Text(), nullable=False),
        sa.Column("thresholds", sa.JSON(none_as_null=True), nullable=False),
        sa.Column("yardstick", sa.JSON(none_as_null=True), nullable=False),
        sa.PrimaryKeyConstraint("commit_id", "overlay", name="pk_overlaid_commits"),
        sa.ForeignKeyConstraint(
            ["commit_id"], ["commits.id"], name="fk_overlaid_commits_commit_id"
        ),
    )
    op.create_table(
        "tags",
        sa.Column("project_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.Text(), nullable=False),
        sa.Column("commit_id", sa.Integer(), nullable=False),
        sa.PrimaryKeyConstraint("project_id", "name", name="pk_tags"),
        sa.ForeignKeyConstraint(["project_id"], ["projects.id"], name="fk_tags_project_id"),
        sa.ForeignKeyConstraint(["commit_id"], ["commits.id"], name="fk_tags_commit_id"),
    )
