"""Renaming the catalogs of a failover group."""

GROUP = "failover-groups/lake"


def add_group(api, folder, warehouses, **settings):
    for name, warehouse in zip(("east", "west"), warehouses, strict=True):
        (folder / warehouse).mkdir(exist_ok=True)
        properties = {"uri": f"jdbc:sqlite:{folder / name}.db", "catalog": name}
        catalog = {"type": "jdbc", "warehouse": str(folder / warehouse), "properties": properties}
        api.post("catalogs", {"name": name, **catalog})
    group = {"name": "lake", "primary": "east", "secondary": "west"}
    api.post("failover-groups", group | settings)


def test_a_group_knows_a_catalog_by_its_new_name_at_once(serve, tmp_path):
    api = serve().api
    add_group(api, tmp_path, ("one", "two"))
    api.patch("catalogs/west", {"name": "standby"})
    assert api.get(GROUP)["status"]["group"]["secondary"] == "standby"


def test_a_catalog_keeps_the_name_that_a_groups_record_goes_by(serve, tmp_path):
    api = serve().api
    add_group(api, tmp_path, ("one", "one"), data="shared")
    refusal = api.patch("catalogs/west", {"name": "standby"}, expect=422)
    assert "the record of group 'lake'" in refusal["detail"]
    assert api.get(GROUP)["secondary"] == "west"
