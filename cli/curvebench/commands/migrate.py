"""`curvebench migrate`: bring the database up to this release."""

from curvebench.commands import options
from curvebench.hosting import service


def migrate(data: options.Data = options.DEFAULT_DATA) -> None:
    """Create or upgrade a server's database.

    That is DATABASE_URL, or else the one in the data folder. `serve` and `up` do this too.
    """
    from curvebench_server.application.hosting import make_data_folder
    from curvebench_server.projects.credentials import encrypt_stored
    from curvebench_server.storage import migrations
    from curvebench_server.storage.database import Database
    from curvebench_server.storage.keys import Keys

    settings = service.read_settings(data)
    if not settings.database_url:
        make_data_folder(data)
    database = Database(settings.database)
    changed = migrations.migrate(database)
    # Only where the server will find the key. Otherwise its next start does this.
    if settings.key_file or not settings.database_url:
        encrypt_stored(database, Keys(settings.keys))
    print("The database is migrated." if changed else "The database is up to date.")
