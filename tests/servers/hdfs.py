"""HDFS with WebHDFS: one name node or a pair, with or without Kerberos."""

from collections.abc import Mapping

from .jvm import java_command, write_hadoop_xml
from .kdc import KERBEROS_HOST, REALM, Kdc
from .server import HOST, Server, free_port

NAME_SERVICE = "testcluster"

# Small, so that a short listing already has several pages.
LISTING_PAGE_SIZE = 10


class Hdfs(Server):
    """`uri` is the root as tables spell it, and `web_urls` are the name nodes' HTTP addresses.

    Anyone may write to the root. `environment` has a HADOOP_CONF_DIR for clients.
    With `kdc`, WebHDFS asks for SPNEGO, as the service HTTP/localhost.
    """

    def __init__(
        self,
        *,
        high_availability: bool = False,
        kdc: Kdc | None = None,
        settings: Mapping[str, str] | None = None,
    ) -> None:
        self._name_nodes = 2 if high_availability else 1
        self._kdc = kdc
        self._extra_settings = settings or {}

    def _start(self) -> None:
        host = KERBEROS_HOST if self._kdc else HOST
        ports = [(free_port(), free_port()) for _ in range(self._name_nodes)]
        self.web_urls = [f"http://{host}:{http}" for _, http in ports]
        self.uri = f"hdfs://{NAME_SERVICE}" if len(ports) > 1 else f"hdfs://{host}:{ports[0][0]}"
        self.properties = {"hdfs.http-addresses": ",".join(self.web_urls)}
        self.warehouse = f"{self.uri}/warehouse"
        self._write_client_configuration(host, ports)

        settings: dict[str, object] = {
            "dfs.ls.limit": LISTING_PAGE_SIZE,
            "dfs.replication": 1,
            "dfs.datanode.hostname": host,
            "dfs.namenode.fs-limits.min-block-size": 0,
            "dfs.namenode.handler.count": 4,
        }
        java_properties: dict[str, object] = {"org.slf4j.simpleLogger.defaultLogLevel": "warn"}
        if self._kdc:
            settings |= self._ask_for_kerberos(self._kdc)
            java_properties["java.security.krb5.conf"] = self._kdc.config_file
        write_hadoop_xml(self.folder / "conf" / "core-site.xml", {})
        write_hadoop_xml(
            self.folder / "conf" / "hdfs-site.xml", {**settings, **self._extra_settings}
        )

        command = java_command("hdfs", "MiniCluster", self.folder, java_properties)
        self._cluster = self._spawn(
            [*command, NAME_SERVICE, *(f"{rpc}:{http}" for rpc, http in ports)]
        )
        self._wait_until_active(0)

    def fail_over(self) -> None:
        """Swaps the active name node, whose index is `active`, and the standby."""
        if self._name_nodes < 2:
            raise ValueError("this cluster has no standby")
        standby = 1 - self.active
        self._cluster.stdin.write(f"{standby}\n".encode())
        self._cluster.stdin.flush()
        self._wait_until_active(standby)

    def _wait_until_active(self, index: int) -> None:
        report = self.folder / "active"
        self._wait_until(lambda: report.exists() and report.read_text() == str(index))
        self.active = index

    def _write_client_configuration(self, host: str, ports: list[tuple[int, int]]) -> None:
        core_site = {"fs.defaultFS": self.uri}
        hdfs_site = {"dfs.replication": "1"}
        if len(ports) == 1:
            hdfs_site["dfs.namenode.http-address"] = f"{host}:{ports[0][1]}"
        else:
            hdfs_site |= {
                "dfs.nameservices": NAME_SERVICE,
                f"dfs.ha.namenodes.{NAME_SERVICE}": "nn1,nn2",
                f"dfs.client.failover.proxy.provider.{NAME_SERVICE}": (
                    "org.apache.hadoop.hdfs.server.namenode.ha.ConfiguredFailoverProxyProvider"
                ),
            }
            for number, (rpc, http) in enumerate(ports, start=1):
                hdfs_site[f"dfs.namenode.rpc-address.{NAME_SERVICE}.nn{number}"] = f"{host}:{rpc}"
                hdfs_site[f"dfs.namenode.http-address.{NAME_SERVICE}.nn{number}"] = f"{host}:{http}"
        if self._kdc:
            core_site["hadoop.security.authentication"] = "kerberos"
            hdfs_site["dfs.namenode.kerberos.principal"] = f"hdfs/{host}@{REALM}"
        self.conf_dir = self.folder / "client-conf"
        write_hadoop_xml(self.conf_dir / "core-site.xml", core_site)
        write_hadoop_xml(self.conf_dir / "hdfs-site.xml", hdfs_site)
        self.environment["HADOOP_CONF_DIR"] = str(self.conf_dir)

    def _ask_for_kerberos(self, kdc: Kdc) -> dict[str, object]:
        self.environment |= kdc.environment
        self.properties |= {"hdfs.authentication": "kerberos", **kdc.properties}
        hdfs, http = f"hdfs/{KERBEROS_HOST}", f"HTTP/{KERBEROS_HOST}"
        secret = self.folder / "cookie-secret"
        secret.write_text("test-cookie-secret")
        return {
            "hadoop.security.authentication": "kerberos",
            "hadoop.http.filter.initializers": "org.apache.hadoop.hdfs.web.AuthFilterInitializer",
            "hadoop.http.authentication.type": "kerberos",
            "hadoop.http.authentication.kerberos.principal": f"{http}@{REALM}",
            "hadoop.http.authentication.kerberos.keytab": kdc.create_keytab(http),
            "hadoop.http.authentication.signature.secret.file": secret,
            "dfs.web.authentication.kerberos.principal": f"{http}@{REALM}",
            "dfs.web.authentication.kerberos.keytab": kdc.create_keytab(http),
            "dfs.namenode.kerberos.principal": f"{hdfs}@{REALM}",
            "dfs.namenode.keytab.file": kdc.create_keytab(hdfs),
            "dfs.datanode.kerberos.principal": f"{hdfs}@{REALM}",
            "dfs.datanode.keytab.file": kdc.create_keytab(hdfs),
            "dfs.block.access.token.enable": "true",
            # A secure data node otherwise wants HTTPS, or ports that only root may bind.
            "ignore.secure.ports.for.testing": "true",
        }
