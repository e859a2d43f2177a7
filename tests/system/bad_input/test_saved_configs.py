"""A config as editors save it reads like the clean one, or the message names the cause."""

import pytest

from support import program
from support.sites import Site

CONFIG = """\
# The réplica
catalogs:
  prod:
    type: jdbc
    warehouse: ./café/warehouse
    properties:
      uri: "jdbc:sqlite:café/catalog.db"
  dr: {type: hadoop, warehouse: ./dr}
replications:
  job:
    source: prod
    target: dr
    include:
      - sales.größe
      - sales.scratch
    exclude: [sales.scratch]
    start: true
"""


@pytest.fixture(scope="module")
def plan_with(tmp_path_factory):
    folder = tmp_path_factory.mktemp("My files (copy 2)")
    source = Site("prod", folder / "café")
    for name in ("sales.größe", "sales.scratch"):
        source.create_table(name, appends=0)

    def plan(content, **options):
        config = folder / "lake.YAML"
        config.write_bytes(content if isinstance(content, bytes) else content.encode())
        return program.run("run", "job", "--dry-run", "--json", "-c", config, **options)

    return plan


SAME = {
    "clean": CONFIG,
    "old Mac line ends": CONFIG.replace("\n", "\r"),
    "mixed line ends": CONFIG.replace("\n", "\r\n", 7),
    "no last line end": CONFIG.rstrip(),
    "trailing spaces": CONFIG.replace("\n", "  \n"),
    "comments": CONFIG.replace("\n", " # 雪 ✅\n"),
    "a comment in Windows-1252": "# réplica\n".encode("cp1252") + CONFIG.encode(),
    "document markers": f"---\n{CONFIG}...\n",
    "capitals": CONFIG.replace("true", "TRUE").replace("type: jdbc", "type: JDBC"),
    "PowerShell's UTF-16": CONFIG.replace("\n", "\r\n").encode("utf-16"),
}
REFUSED = {
    "tab": (CONFIG.replace("    type", "\ttype"), "spaces, not tabs"),
    "Markdown fence": (f"```yaml\n{CONFIG}```\n", "lake.YAML:1: this is not valid YAML"),
    "curly quotes": (
        CONFIG.replace("source: prod", "source: “prod”"),
        "there is no catalog '“prod”'",
    ),
    "pasted twice": (CONFIG * 2, "'catalogs' is given twice"),
    "empty": ("", "there is no job 'job'"),
    "Windows-1252": (CONFIG.encode("cp1252"), "UTF-8"),
    "no-break space after a key": (
        "warehouses:\n  dr:\n    location:\u00a0./dr\n" + CONFIG,
        "no-break space",
    ),
    "no-break indent": (CONFIG.replace("    exclude", "\u00a0" * 4 + "exclude"), "no-break space"),
}


@pytest.mark.parametrize("form", SAME)
def test_the_result_is_that_of_the_clean_file(plan_with, form):
    assert plan_with(SAME[form], env={"LC_ALL": "C"}).statuses == {"sales.größe": "replicated"}


@pytest.mark.parametrize("form", REFUSED)
def test_the_message_names_the_cause(plan_with, form):
    content, cause = REFUSED[form]

    assert cause in plan_with(content, exit_code=2).stderr
