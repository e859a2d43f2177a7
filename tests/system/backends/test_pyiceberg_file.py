"""Catalogs in a user's .pyiceberg.yaml work by name, in PyIceberg's own spelling."""

import pytest
import yaml

from support import program
from support.sites import read_ids
from support.table_files import TableFiles


def entry(site):
    if site.type == "glue":
        access_key, secret_key = site.server.keys
        return {
            "type": "glue",
            "glue": {"endpoint": site.server.uri, "region": site.properties["glue.region"]},
            "glue.access-key-id": access_key,
            "glue.secret-access-key": secret_key,
            **site.storage_properties,
        }
    # PyIceberg tells the type from the address.
    if site.type == "rest":
        properties = dict(site.properties)
        return {"ssl": {"cabundle": properties.pop("ssl.ca-file")}, **properties}
    return site.properties


@pytest.mark.parametrize("catalog_type", ["glue", "hive", "rest"])
def test_a_table_is_copied_by_its_catalogs_name(sites, orders, tmp_path, catalog_type):
    features = {"tls": True, "oauth_token_seconds": 3600} if catalog_type == "rest" else {}
    site = getattr(sites, catalog_type)("source", **features)
    site.new_table(orders).insert(0, 2)
    (tmp_path / ".pyiceberg.yaml").write_text(yaml.safe_dump({"catalog": {"lake": entry(site)}}))

    program.copy(f"lake:{orders}", tmp_path / "copy", env={"HOME": str(tmp_path)})

    assert read_ids(TableFiles.in_folder(tmp_path / "copy")) == [0, 1]
