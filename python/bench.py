"""Answers each line `WORK CALLS` of bench/benches/python.rs with the mean time of a call."""

import itertools
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import pyrage  # type: ignore[import-untyped]

import byname

KIM = "kim@example.org"
MESSAGE = bytes(16)
LARGE = bytes(range(256)) * 2**20


def workloads(folder: Path) -> dict[str, Callable[[], object]]:
    authority = byname.Authority.generate()
    params, key = authority.public_params, authority.extract(KIM)
    names = (f"user{n}@example.org" for n in itertools.count())
    file, sealed = byname.encrypt(params, KIM, MESSAGE), byname.seal(params, KIM, MESSAGE)
    signature = byname.sign(key, MESSAGE)

    identity = pyrage.x25519.Identity.generate()
    recipients = [identity.to_public()]
    ours, theirs = byname.encrypt(params, KIM, LARGE), pyrage.encrypt(LARGE, recipients)
    for name, content in {"plain": LARGE, "ours": ours, "theirs": theirs}.items():
        (folder / name).write_bytes(content)
    out = folder / "out"

    def encrypt_file() -> None:
        with (folder / "plain").open("rb") as source, out.open("wb") as output:
            byname.encrypt(params, KIM, source, output=output)

    def decrypt_file() -> None:
        with (folder / "ours").open("rb") as source, out.open("wb") as output:
            byname.decrypt(key, source, output=output)

    return {
        "encrypt": lambda: byname.encrypt(params, next(names), MESSAGE),
        "decrypt": lambda: byname.decrypt(key, file),
        "seal": lambda: byname.seal(params, next(names), MESSAGE),
        "open": lambda: byname.open(key, sealed),
        "sign": lambda: byname.sign(key, MESSAGE),
        "verify": lambda: byname.verify(params, KIM, MESSAGE, signature),
        "seal_many": lambda: byname.seal_many(
            params, ((next(names), MESSAGE) for _ in range(100_000))
        ),
        "encrypt_bytes": lambda: byname.encrypt(params, KIM, LARGE),
        "decrypt_bytes": lambda: byname.decrypt(key, ours),
        "encrypt_file": encrypt_file,
        "decrypt_file": decrypt_file,
        "pyrage_encrypt_bytes": lambda: pyrage.encrypt(LARGE, recipients),
        "pyrage_decrypt_bytes": lambda: pyrage.decrypt(theirs, [identity]),
        "pyrage_encrypt_file": lambda: pyrage.encrypt_file(f"{folder}/plain", str(out), recipients),
        "pyrage_decrypt_file": lambda: pyrage.decrypt_file(
            f"{folder}/theirs", str(out), [identity]
        ),
    }


def main() -> None:
    with tempfile.TemporaryDirectory(dir="/dev/shm") as folder:
        works = workloads(Path(folder))
        for name, calls in map(str.split, sys.stdin):
            Path(folder, "out").unlink(missing_ok=True)
            work, start = works[name], time.perf_counter()
            for _ in range(int(calls)):
                work()
            print((time.perf_counter() - start) / int(calls), flush=True)


main()
