import os
import socket
import subprocess
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import pytest

import byname

PROGRAM = Path(os.environ.get("BYNAME_BUILD", Path(__file__).parents[2] / "target/debug"), "byname")


@pytest.fixture(autouse=True)
def _own_folders(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setenv("XDG_STATE_HOME", str(tmp_path / "state"))
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path / "config"))
    monkeypatch.setenv("BYNAME_AUTHORITY", "acme/authority.pub")


@pytest.fixture(scope="session")
def authority():
    return byname.Authority.generate()


@pytest.fixture(scope="session")
def params(authority):
    return authority.public_params


@pytest.fixture(scope="session")
def kim(authority):
    return authority.extract("kim@example.org")


@pytest.fixture(scope="session")
def lee(authority):
    return authority.extract("lee@example.org")


@pytest.fixture(scope="session")
def fails():
    @contextmanager
    def expect(code, cause=None):
        with pytest.raises(byname.BynameError, match=cause) as raised:
            yield raised
        assert raised.value.code == code, raised.value

    return expect


@pytest.fixture(scope="session")
def cli():
    def run(line, given=b""):
        words = [PROGRAM, *line.split()]
        return subprocess.run(words, input=given, stdout=subprocess.PIPE, check=True).stdout

    return run


@pytest.fixture
def acme(cli):
    """An authority with a period, in the folder acme, and its running server."""
    with socket.create_server(("127.0.0.1", 0)) as free:
        address = f"127.0.0.1:{free.getsockname()[1]}"
    cli(f"setup acme --period year --server http://{address}")
    Path("server.toml").write_text('[[renew]]\nids = { prefix = "sensor-" }')
    line = f"serve -m acme/authority.key --config server.toml --init --listen {address}"
    with subprocess.Popen([PROGRAM, *line.split()], stdout=subprocess.PIPE) as server:
        assert server.stdout.readline()
        yield SimpleNamespace(
            server=server,
            authority=byname.Authority.parse(Path("acme/authority.key").read_bytes()),
            params=byname.PublicParams.parse(Path("acme/authority.pub").read_bytes()),
        )
        server.kill()
