"""A Hive table with one Parquet file in each partition."""

from contextlib import closing
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet
from hive_metastore import ThriftHiveMetastore, ttypes
from thrift.protocol.TBinaryProtocol import TBinaryProtocol
from thrift.transport.TSocket import TSocket
from thrift.transport.TTransport import TBufferedTransport

from tests.servers.server import HOST

DATABASE, TABLE = "bench", "events"
NAME = f"{DATABASE}.{TABLE}"
ROWS_PER_FILE = 100

_COLUMNS = {"id": "bigint", "amount": "double", "label": "string"}
_PARQUET = "org.apache.hadoop.hive.ql.io.parquet"
_PARTITIONS_PER_CALL = 250


def write_hive_table(port: int, warehouse: Path, partitions: int) -> None:
    folder = warehouse / TABLE
    with closing(TBufferedTransport(TSocket(HOST, port))) as transport:
        transport.open()
        client = ThriftHiveMetastore.Client(TBinaryProtocol(transport))
        client.create_database(ttypes.Database(DATABASE, locationUri=warehouse.as_uri()))
        client.create_table(
            ttypes.Table(
                tableName=TABLE,
                dbName=DATABASE,
                tableType="EXTERNAL_TABLE",
                sd=_descriptor(folder),
                partitionKeys=[ttypes.FieldSchema("part", "int")],
                parameters={"EXTERNAL": "TRUE"},
            )
        )
        for first in range(0, partitions, _PARTITIONS_PER_CALL):
            numbers = range(first, min(first + _PARTITIONS_PER_CALL, partitions))
            client.add_partitions([_write_partition(folder, each) for each in numbers])


def _write_partition(table_folder: Path, number: int) -> object:
    folder = table_folder / f"part={number}"
    folder.mkdir()
    ids = range(number * ROWS_PER_FILE, (number + 1) * ROWS_PER_FILE)
    rows = {"id": ids, "amount": [each / 4 for each in ids], "label": list(map(str, ids))}
    pyarrow.parquet.write_table(pa.table(rows), folder / "000000_0", store_schema=False)
    return ttypes.Partition([str(number)], DATABASE, TABLE, 0, 0, _descriptor(folder), {})


def _descriptor(folder: Path) -> object:
    return ttypes.StorageDescriptor(
        cols=[ttypes.FieldSchema(*each) for each in _COLUMNS.items()],
        location=f"file://{folder}",
        inputFormat=f"{_PARQUET}.MapredParquetInputFormat",
        outputFormat=f"{_PARQUET}.MapredParquetOutputFormat",
        numBuckets=-1,
        serdeInfo=ttypes.SerDeInfo(
            serializationLib=f"{_PARQUET}.serde.ParquetHiveSerDe", parameters={}
        ),
    )
