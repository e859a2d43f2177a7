"""Iceberg's REST compatibility kit, against the endpoint."""

import json
import subprocess

import pytest

from servers.jvm import java_command
from support import storage
from support.environment import ROOT

from .group import CLIENT_ID, CLIENT_SECRET

# docs/failover.md gives the reason for each.
EXCLUDED = {
    "createAndDropEmptyNamespace",
    "listNamespacesWithEmptyNamespace",
    "listTablesInEmptyNamespace",
    "listViewsInEmptyNamespace",
    "namespacePropertiesOnEmptyNamespace",
    "testNamespaceWithDot",
}

# The kit expects its server to be set up with these.
CATALOG_PROPERTIES = {
    "table-default.default-key1": "catalog-default-key1",
    "table-default.default-key2": "catalog-default-key2",
    "table-default.override-key3": "catalog-default-key3",
    "table-override.override-key3": "catalog-override-key3",
    "table-override.override-key4": "catalog-override-key4",
    "view-default.key1": "catalog-default-key1",
    "view-default.key2": "catalog-default-key2",
    "view-default.key3": "catalog-default-key3",
    "view-override.key3": "catalog-override-key3",
    "view-override.key4": "catalog-override-key4",
}


def run_kit(lake, folder):
    settings = {
        "uri": lake.uri,
        "credential": f"{CLIENT_ID}:{CLIENT_SECRET}",
        "oauth2-server-uri": f"{lake.uri}/v1/oauth/tokens",
        "io-impl": "org.apache.iceberg.hadoop.HadoopFileIO",
        "rck.requires-namespace-create": "true",
        "rck.supports-names-with-dot": "true",
    }
    results = lake.folder / "kit.json"
    with (lake.folder / "kit.log").open("w") as log:
        command = [*java_command("rest-kit", "RunKit", folder, settings), results]
        subprocess.run(command, cwd=folder, stderr=log, check=True, timeout=900)
    return json.loads(results.read_text()).values()


@pytest.mark.full
def test_the_kit_passes_but_for_the_documented_exclusions(group, prod, serve):
    prod.jdbc_properties |= CATALOG_PROPERTIES
    group.settings["start"] = False  # The kit's data files do not exist, so none could be copied.
    scratch = storage.local_path(prod.warehouse) / "scratch"
    scratch.mkdir(parents=True)

    outcomes = run_kit(serve(group), scratch)

    others = {each["name"]: each["reason"] for each in outcomes if each["status"] != "SUCCESSFUL"}
    assert {name: reason for name, reason in others.items() if name not in EXCLUDED} == {}
    assert others.keys() == EXCLUDED
    assert len(outcomes) > 150
    manual = (ROOT / "docs" / "failover.md").read_text()
    assert [name for name in EXCLUDED if f"`{name}`" not in manual] == []
