"""A replication between two sites, run from a config file."""

from . import config_file, program
from .audit import assert_replica
from .sites import ORDERS


class Job:
    kind = "replications"

    def __init__(self, source, target, include=("sales.*",), **settings):
        self.source = source
        self.target = target
        self.settings = {"include": list(include), **settings}
        self.sections = {"warehouses": {}, "mappings": {}}

    def add_mapping(self, source_folder, target_folder):
        name = f"mapping-{len(self.sections['mappings'])}"
        sides = {
            "source": (self.source, source_folder),
            "target": (self.target, target_folder),
        }
        self.sections["mappings"][name] = {side: {"warehouse": f"{name}-{side}"} for side in sides}
        for side, (site, folder) in sides.items():
            warehouse = {"location": str(folder), "properties": site.storage_properties}
            self.sections["warehouses"][f"{name}-{side}"] = warehouse
        self.settings.setdefault("mappings", []).append(name)

    def write_config(self):
        job = {"source": self.source.name, "target": self.target.name, **self.settings}
        config = self.sections | config_file.sections_of(self.source, self.target)
        config["warehouses"] |= self.sections["warehouses"]
        path = self.target.folder.parent / f"{self.source.name}-to-{self.target.name}.yaml"
        return config_file.save(path, config | {self.kind: {"job": job}})

    def run(self, *flags, **options):
        return program.run("run", "job", "-c", self.write_config(), "--json", *flags, **options)

    def started(self, *flags, **options):
        return program.started("run", "job", "-c", self.write_config(), *flags, **options)

    def verify(self, *flags, **options):
        return program.verify("job", "-c", self.write_config(), *flags, **options)

    def assert_replicated(self, name=ORDERS, mappings=None):
        """Has both the independent audit and serac's own deepest check pass."""
        assert_replica(self.source.files(name), self.target.files(name), mappings)
        assert self.verify("--depth", "bytes").statuses[name] == "consistent"
