"""A MIT Kerberos key distribution centre."""

from pathlib import Path

from .server import ENVS, HOST, PROGRAMS, Server, free_port

REALM = "SERAC.TEST"

# Service principals are named after this host, so clients must use it in addresses too.
KERBEROS_HOST = "localhost"

_ADMIN_PROGRAMS = ENVS / "servers" / "sbin"


class Kdc(Server):
    """A client logs in as `principal` with `keytab`, or uses the tickets in `ticket_cache`.

    `environment` names the configuration only, so that a test chooses which of the two to use.
    """

    principal = f"serac@{REALM}"

    def _start(self) -> None:
        self.port = free_port()
        self.config_file = self.folder / "krb5.conf"
        self.config_file.write_text(self._config())
        self.environment = {"KRB5_CONFIG": str(self.config_file)}
        self._admin_environment = {**self.environment, "KRB5_KDC_PROFILE": str(self.config_file)}

        create = [_ADMIN_PROGRAMS / "kdb5_util", "create", "-s", "-P", "test-master-key"]
        self._run(create, self._admin_environment)
        self.keytab = self.create_keytab("serac")
        self._spawn([_ADMIN_PROGRAMS / "krb5kdc", "-n"], self._admin_environment)
        self._wait_for_port(self.port)

        self.ticket_cache = self.folder / "tickets"
        log_in = [PROGRAMS / "kinit", "-k", "-t", self.keytab, "-c", self.ticket_cache]
        self._run([*log_in, self.principal], self.environment)
        self.properties = {
            "kerberos.principal": self.principal,
            "kerberos.keytab": str(self.keytab),
        }

    def create_keytab(self, name: str) -> Path:
        """The keytab of the principal `name`, which the first call creates."""
        keytab = self.folder / f"{name.replace('/', '_')}.keytab"
        if not keytab.exists():
            for request in (["addprinc", "-randkey"], ["ktadd", "-k", keytab]):
                command = [_ADMIN_PROGRAMS / "kadmin.local", "-p", "admin", *request, name]
                self._run(command, self._admin_environment)
        return keytab

    def _config(self) -> str:
        address = f"{HOST}:{self.port}"
        return f"""\
[libdefaults]
  default_realm = {REALM}
  dns_lookup_kdc = false
  dns_lookup_realm = false
  dns_canonicalize_hostname = false
  qualify_shortname = ""
  rdns = false
  udp_preference_limit = 1
[realms]
  {REALM} = {{
    kdc = {address}
    kdc_listen = {address}
    kdc_tcp_listen = {address}
    database_name = {self.folder}/principals
    key_stash_file = {self.folder}/stash
  }}
[domain_realm]
  {KERBEROS_HOST} = {REALM}
[logging]
  kdc = STDERR
"""
