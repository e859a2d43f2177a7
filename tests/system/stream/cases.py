"""A case is some tables and what then happens to them. Afterwards Iceberg must equal PostgreSQL."""


class Case:
    """Each step is one transaction. With `may_reload` off, the log alone must do."""

    def __init__(self, setup, *steps, may_reload=False):
        self.setup = setup
        self.steps = steps
        self.may_reload = may_reload

    def play(self, stream, pace):
        database = stream.database
        database.sql(self.setup)
        stream.assert_catches_up()
        copies = database.copies()
        pace(stream, self.steps)
        if not self.may_reload:
            assert database.copies() == copies, "a table was loaded again"
        assert set(stream.verify().statuses.values()) == {"consistent"}


def as_backlog(stream, steps):
    """Changes meet each other in one batch, and the source's catalog is ahead of the log."""
    for step in steps:
        stream.database.sql(step)
    stream.assert_catches_up()


def step_by_step(stream, steps):
    """Each change meets only rows that are in Iceberg already, and a new process."""
    for step in steps:
        stream.database.sql(step)
        stream.assert_catches_up()


def while_running(stream, steps):
    """Each change meets what the process remembers."""
    with stream.running():
        for step in steps:
            stream.database.sql(step)
            stream.wait_until_equal()
    stream.database.wait_until_slots_are_free()
    stream.assert_catches_up()  # A step that changes nothing in sum may still be on its way.
