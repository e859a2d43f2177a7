"""A fresh warehouse on each kind of store, and what serac and Iceberg Java need to reach it."""

import uuid
from dataclasses import dataclass, field
from xml.etree import ElementTree

from support import storage
from support.environment import REGION


@dataclass
class Warehouse:
    location: str
    properties: dict = field(default_factory=dict)
    java_properties: dict = field(default_factory=dict)


def _new_name():
    return f"warehouse-{uuid.uuid4().hex[:12]}"


def on_disk(folder):
    java = {"io-impl": "org.apache.iceberg.hadoop.HadoopFileIO"}
    return Warehouse(f"file://{folder}/{_new_name()}", {}, java)


def on_s3(location, properties):
    java = {
        "io-impl": "org.apache.iceberg.aws.s3.S3FileIO",
        "client.region": REGION,
        "s3.path-style-access": "true",
    }
    return Warehouse(location, dict(properties), properties | java)


def on_minio(minio):
    return on_s3(f"{storage.new_bucket(minio)}/warehouse", minio.properties)


def on_hdfs(hdfs):
    settings = ElementTree.parse(hdfs.conf_dir / "hdfs-site.xml").getroot()
    java = {f"hadoop.{each.findtext('name')}": each.findtext("value") for each in settings}
    return Warehouse(f"{hdfs.uri}/{_new_name()}", dict(hdfs.properties), java)


def on_gcs(gcs):
    return Warehouse(f"{gcs.create_bucket(_new_name())}/warehouse", dict(gcs.properties))


def on_azure(azurite):
    container = azurite.create_container(_new_name())
    return Warehouse(f"{container}/warehouse", dict(azurite.properties))
