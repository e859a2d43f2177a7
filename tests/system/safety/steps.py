"""What several of these tests do."""

import contextlib

import yaml

from support import program, storage


def config_with(job, **sections):
    """The job's config file with more objects, as a file of its own."""
    path = job.write_config()
    config = yaml.safe_load(path.read_text())
    for section, objects in sections.items():
        config.setdefault(section.replace("_", "-"), {}).update(objects)
    path = path.with_name("more.yaml")
    path.write_text(yaml.safe_dump(config))
    return path


def twin_of(job, **settings):
    return {"source": job.source.name, "target": job.target.name, "include": ["sales.*"]} | settings


def run_named(name, config, *flags, **options):
    return program.run("run", name, "-c", config, "--json", *flags, **options)


def wipe(site):
    """Leaves the warehouse there and empty, and the catalog as it is."""
    # Oldest record first: a group's service would write a missing later one again.
    for location in sorted(storage.listing(site.warehouse)):
        # A running service may have renamed its temporary file meanwhile.
        with contextlib.suppress(FileNotFoundError):
            storage.delete(location)


def lose_a_data_file(site):
    location = min(site.files().live_files())
    storage.delete(location)
    return location


def metrics(service):
    lines = service.api.send("GET", "/metrics").text.splitlines()
    return dict(line.rsplit(" ", 1) for line in lines if not line.startswith("#"))
