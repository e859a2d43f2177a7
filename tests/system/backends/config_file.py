"""A config file that has catalogs and warehouses, and no job."""

import yaml


def write_config(*sites):
    config = {
        "warehouses": {
            site.name: {"location": site.warehouse, "properties": site.storage_properties}
            for site in sites
        },
        "catalogs": {site.name: site.catalog_config for site in sites},
    }
    path = sites[0].folder.parent / f"{sites[0].name}.yaml"
    path.write_text(yaml.safe_dump(config))
    return path
