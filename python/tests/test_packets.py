import base64
import json
import pickle
import shelve
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta
from pathlib import Path

import pytest

import byname

KIM, LEE = "kim@example.org", "lee@example.org"


def test_a_packet_passes_once_even_after_a_restart(params, kim, lee, fails):
    packet = byname.send_packet(kim, 2**64 - 1, b"21.5", to=LEE)
    with shelve.open("windows") as windows:
        got = pickle.loads(
            pickle.dumps(byname.receive_packet(params, KIM, packet, windows, keys=lee))
        )
    assert (got.sender, got.counter, got.payload, got.sealed) == (
        kim.identity,
        2**64 - 1,
        b"21.5",
        True,
    )
    with shelve.open("windows") as windows, fails("replayed"):
        byname.receive_packet(params, KIM, packet, windows, keys=lee)


def test_what_is_refused_changes_no_window(authority, params, kim, fails):
    packet, windows = byname.send_packet(kim, 1, b"x"), {}
    forged = byname.send_packet(byname.Authority.generate().extract(KIM), 2**63, b"")
    for sender, given, code in [
        (None, forged, "bad-signature"),
        (None, packet[:50], "malformed"),
        ([LEE, "kim"], packet, "wrong-signer"),
        ([], packet, "wrong-signer"),
        (lambda name: name.id == LEE, packet, "wrong-signer"),
    ]:
        with fails(code):
            byname.receive_packet(params, sender, given, windows, grace=timedelta(0))
    with pytest.raises(TypeError):
        byname.receive_packet(params, lambda name: name.id, packet, windows)
    assert windows == {}
    with fails("invalid-argument"):
        byname.send_packet(kim, -1, b"")
    with fails("expired"):
        byname.send_packet(authority.extract({"id": "old", "epoch": "2020"}), 1, b"")


def test_racing_copies_pass_once(params, kim):
    packet, windows = byname.send_packet(kim, 1, b"x"), {}
    with ThreadPoolExecutor(8) as pool:
        tries = [
            pool.submit(byname.receive_packet, params, None, packet, windows) for _ in range(50)
        ]
    assert [it.exception() for it in tries].count(None) == 1


def test_the_command_line_agrees_on_post_quantum_packets_and_signatures(cli):
    cli("setup acme --post-quantum --period day")
    key = byname.IdentityKey.parse(cli("extract -m acme/authority.key sensor"))
    Path("key").write_text(key.serialize())
    line = base64.b64encode(byname.send_packet(key, 7, b"up"))
    assert json.loads(cli("packet receive --anyone --state state", line))["text"] == "up"
    sent = cli("packet send -k key --counter 1", b"down")
    assert byname.receive_packet(key.public_params, "sensor", sent, {}).payload == b"down"
    assert (
        byname.verify(key.public_params, "sensor", b"a", cli("sign -k key", b"a")) == key.identity
    )
    Path("sig").write_text(byname.sign(key, b"b"))
    cli("verify --from sensor -s sig", b"b")
