"""A continuous replication inside a service, and ways to wait for what it does."""

import time

import yaml

from . import storage
from .environment import wait_until
from .service import Service
from .sites import ORDERS


def wait_gently(condition, description):
    """For a condition that costs the service or its catalog something to answer."""
    wait_until(lambda: condition() or time.sleep(0.05), description)


def wait_for_replica(job, name=ORDERS):
    """Until the target, a JDBC site, has the state that the source has now."""
    wanted = storage.canonical(job.source.files(name).metadata_location)

    def has_arrived():
        if name not in job.target.pointers():
            return False
        properties = job.target.files(name).metadata["properties"]
        return storage.canonical(properties["serac.source-metadata-location"]) == wanted

    wait_gently(has_arrived, f"{name} is replicated")


class Continuous(Service):
    """Each start applies the job's settings as they are then."""

    def __init__(self, job, *flags, monitors=None):
        job.settings = {"mode": "continuous", "poll-ms": 100, "start": True} | job.settings
        config = job.write_config()
        super().__init__(config.with_suffix(""), "-c", config, *flags)
        self.job = job
        self._monitors = {"monitors": monitors or {}}

    def launch(self):
        config = self.job.write_config()
        config.write_text(yaml.safe_dump(yaml.safe_load(config.read_text()) | self._monitors))
        super().launch()

    def status(self):
        return self.api.status("job", self.job.kind)

    def table(self, name=ORDERS):
        tables = self.api.items(f"{self.job.kind}/job/tables")
        return next((each for each in tables if each["table"] == name), {})

    def operations(self, name=ORDERS):
        """The oldest first."""
        path = f"{self.job.kind}/job/operations"
        return self.api.items(path, table_name=name.split(".")[-1])[::-1]

    def wait_for_table(self, state, name=ORDERS):
        wait_gently(lambda: self.table(name).get("state") == state, f"{name} is {state}")

    def wait_for_replica(self, name=ORDERS):
        wait_for_replica(self.job, name)
        self.wait_for_table("current", name)
