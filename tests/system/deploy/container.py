"""Unpacks the image, and runs it as a runtime would: as its user, with nothing of the host's."""

import json
import subprocess

from support.program import Result
from support.service import Service

from . import name_server
from .helm import TOOLS


def skopeo(folder, *arguments):
    policy = folder / "policy.json"
    policy.write_text(json.dumps({"default": [{"type": "insecureAcceptAnything"}]}))
    command = [TOOLS / "skopeo", "--policy", policy, "--tmpdir", folder, *arguments]
    return subprocess.check_output(command, text=True, timeout=300)


class Image:
    def __init__(self, archive):
        self.archive, folder = archive, archive.parent
        self.root = folder / "root"
        source = f"oci-archive:{archive}"
        self.settings = json.loads(skopeo(folder, "inspect", "--config", source))["config"]
        skopeo(folder, "copy", source, f"dir:{folder / 'copy'}")
        (layer,) = json.loads((folder / "copy/manifest.json").read_text())["layers"]
        self.layer = folder / "copy" / layer["digest"].removeprefix("sha256:")
        self.root.mkdir()
        subprocess.run(["tar", "--no-same-owner", "-xf", self.layer, "-C", self.root], check=True)


class Container(Service):
    """`files` are mounted read-only, by their paths inside. It shares the host's loopback."""

    def __init__(self, image, folder):
        super().__init__(folder)
        self.image = image
        self.tmp, self.volume = folder / "tmp", folder / "volume"
        self.tmp.mkdir()
        self.volume.mkdir()
        self.files = {
            "/etc/resolv.conf": f"nameserver {name_server.ADDRESS}\nsearch example.test\n"
        }

    def run(self, *arguments, exit_code=0):
        done = subprocess.run(self._command(arguments), capture_output=True, text=True, timeout=180)
        assert done.returncode == exit_code, done.stdout + done.stderr
        return Result(done.returncode, done.stdout, done.stderr)

    def run_job(self, config, **options):
        (self.tmp / "serac.yaml").write_text(config)
        return self.run("run", "job", "--json", "-c", "/tmp/serac.yaml", **options)

    def launch(self):
        """With the image's default command."""
        default = self.image.settings["Cmd"]
        command = self._command(each.replace("0.0.0.0:7421", "127.0.0.1:0") for each in default)
        self._spawn(command)

    def _command(self, arguments):
        settings = self.image.settings
        user, group = settings["User"].split(":")
        (volume,) = settings["Volumes"]
        command = [TOOLS / "bwrap", "--unshare-user", "--uid", user, "--gid", group]
        command += ["--unshare-pid", "--as-pid-1", "--die-with-parent", "--cap-drop", "ALL"]
        command += ["--ro-bind", self.image.root, "/", "--dev", "/dev", "--proc", "/proc"]
        command += ["--remount-ro", "/dev", "--bind", self.tmp, "/tmp"]
        command += ["--bind", self.volume, volume, "--chdir", settings["WorkingDir"], "--clearenv"]
        for number, (path, text) in enumerate(self.files.items()):
            (self.folder / f"file-{number}").write_text(text)
            command += ["--ro-bind", self.folder / f"file-{number}", path]
        variables = dict(each.split("=", 1) for each in settings["Env"])
        for name, value in (variables | {"AWS_EC2_METADATA_DISABLED": "true"} | self.env).items():
            command += ["--setenv", name, value]
        return [*command, *settings["Entrypoint"], *arguments]
