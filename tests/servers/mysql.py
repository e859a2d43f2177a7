"""MySQL, for the JDBC catalog."""

import getpass
import uuid

from .server import HOST, PROGRAMS, Server, free_port

DATABASE = "iceberg"
USER = "serac"
PASSWORD = "test-password"


class MySql(Server):
    """Starts with one empty database. Without `tls`, a proxy can read what clients send."""

    def __init__(self, *, tls: bool = True) -> None:
        self._tls = tls

    def _start(self) -> None:
        self.port = free_port()
        server = [
            PROGRAMS / "mysqld",
            "--no-defaults",
            f"--user={getpass.getuser()}",
            f"--datadir={self.folder}/data",
            f"--tmpdir={self.folder}",
            "--innodb-buffer-pool-size=32M",
            "--innodb-redo-log-capacity=8M",
            "--innodb-doublewrite=OFF",
            "--innodb-flush-method=nosync",
            "--innodb-use-native-aio=OFF",
            "--performance-schema=OFF",
            "--skip-log-bin",
        ]
        script = self.folder / "create.sql"
        script.write_text(
            f"CREATE DATABASE {DATABASE};\n"
            f"CREATE USER {USER}@'%' IDENTIFIED BY '{PASSWORD}';\n"
            f"GRANT ALL ON *.* TO {USER}@'%';\n"
        )
        self._run([*server, "--initialize-insecure", f"--init-file={script}"])
        address = [f"--bind-address={HOST}", f"--port={self.port}", "--mysqlx=OFF"]
        encryption = [] if self._tls else ["--tls-version="]
        self._spawn([*server, *address, *encryption, f"--socket={self.folder}/mysql.sock"])
        self._wait_until(lambda: "ready for connections" in self.log())
        self.uri = f"jdbc:mysql://{HOST}:{self.port}/{DATABASE}"
        self.properties = {
            "type": "jdbc",
            "uri": self.uri,
            "jdbc.user": USER,
            "jdbc.password": PASSWORD,
        }

    def create_database(self) -> str:
        """Returns the JDBC URI of a new, empty database."""
        name = f"catalog_{uuid.uuid4().hex[:12]}"
        self.execute(f"CREATE DATABASE {name}")
        return f"jdbc:mysql://{HOST}:{self.port}/{name}"

    def execute(self, statement: str) -> None:
        client = [PROGRAMS / "mysql", "--no-defaults", f"--socket={self.folder}/mysql.sock"]
        self._run([*client, "--user=root", f"--execute={statement}"])
