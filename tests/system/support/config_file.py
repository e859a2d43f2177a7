"""Config files, and the part of them that describes sites."""

import yaml


def sections_of(*sites):
    return {
        "warehouses": {
            site.name: {"location": site.warehouse, "properties": site.storage_properties}
            for site in sites
            if site.warehouse  # A hosted catalog may say where tables go.
        },
        "catalogs": {site.name: site.catalog_config for site in sites},
    }


def save(path, config):
    text = yaml.safe_dump(config)
    if not path.exists() or path.read_text() != text:  # Another run may be reading it.
        path.write_text(text)
    return path


def write_config(*sites):
    """One that has no job."""
    return save(sites[0].folder.parent / f"{sites[0].name}.yaml", sections_of(*sites))
