"""Does the kubelet's part for a rendered Deployment, with paths in a folder and on loopback."""

import os
import re

import requests

from support.environment import SERAC, free_port
from support.service import Service


class Pod(Service):
    """`secrets` holds each Secret's keys and values. Pods in one `cluster` folder share claims."""

    def __init__(self, cluster, name, objects, secrets, certificate=None):
        super().__init__(cluster / name, certificate=certificate)
        self._cluster, self._objects, self._secrets = cluster, objects, secrets
        self._spec = objects["Deployment"]["spec"]["template"]["spec"]
        (self._container,) = self._spec["containers"]
        self.env = {"SERAC_TOKEN": ""} | dict(self._variables())
        self.ports = {each["name"]: free_port() for each in self._container["ports"]}
        volumes = {each["name"]: self._volume(each) for each in self._spec["volumes"]}
        self.mounts = {m["mountPath"]: volumes[m["name"]] for m in self._container["volumeMounts"]}
        self.env["TMPDIR"] = str(self.mounts["/tmp"])
        self.arguments = [self._moved(self._expanded(each)) for each in self._container["args"]]

    def launch(self):
        self._spawn([SERAC, *self.arguments], os.environ | self.env)

    def passes(self, probe):
        request = self._container[probe]["httpGet"]
        url = f"http://127.0.0.1:{self.ports[request['port']]}{request['path']}"
        try:
            return requests.get(url, timeout=120).ok
        except requests.ConnectionError:
            return False

    def _variables(self):
        for source in self._container["envFrom"]:
            yield from self._secrets[source["secretRef"]["name"]].items()
        for variable in self._container["env"] or []:
            if "value" in variable:
                yield variable["name"], variable["value"]
            else:
                reference = variable["valueFrom"]["secretKeyRef"]
                yield variable["name"], self._secrets[reference["name"]][reference["key"]]

    def _volume(self, volume):
        folder, files = self.folder / volume["name"], {}
        if claim := volume.get("persistentVolumeClaim"):
            assert claim["claimName"] == self._objects["PersistentVolumeClaim"]["metadata"]["name"]
            folder = self._cluster / claim["claimName"]
        elif config := volume.get("configMap"):
            assert config["name"] == self._objects["ConfigMap"]["metadata"]["name"]
            files = self._objects["ConfigMap"]["data"]
        elif secret := volume.get("secret"):
            files = self._secrets[secret["secretName"]]
            if "items" in secret:
                files = {each["path"]: files[each["key"]] for each in secret["items"]}
        folder.mkdir(exist_ok=True)
        folder.chmod(0o2775)  # As fsGroup leaves it.
        for name, text in files.items():
            (folder / name).write_text(text)
        return folder

    def _expanded(self, argument):
        def expand(match):
            return self.env.get(match[1], match[0]) if match[1] else "$"

        return re.sub(r"\$\$|\$\((\w+)\)", expand, argument)

    def _moved(self, argument):
        flag, _, value = argument.partition("=")
        if value.startswith("/"):
            (mount,) = (each for each in self.mounts if value.startswith(f"{each}/"))
            return f"{flag}={self.mounts[mount]}{value.removeprefix(mount)}"
        if flag.endswith("listen"):
            names = {f"0.0.0.0:{p['containerPort']}": p["name"] for p in self._container["ports"]}
            return f"{flag}=127.0.0.1:{self.ports[names[value]]}"
        return argument
