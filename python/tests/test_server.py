import re
import runpy
import time
from pathlib import Path

import pytest

import byname

KIM = "kim@example.org"


def test_a_one_time_key_can_be_fetched_again_until_it_is_finished(acme, cli, fails):
    file, code = byname.encrypt(acme.params, KIM, b"hello", once=True), cli(f"invite {KIM}")
    for _ in range(2):
        key = byname.fetch_key(acme.params, code, file=file)
        assert byname.decrypt(key, file) == b"hello"
    byname.finish_fetch(key)
    with fails("spent"):
        byname.fetch_key(acme.params, code, file=file)


def test_a_renewal_and_earlier_generations(acme, cli):
    old = acme.authority.extract("sensor-1")
    new = byname.fetch_key(acme.params, {acme.params.server: old})
    assert int(new.identity.attributes["epoch"]) == int(old.identity.attributes["epoch"]) + 1

    cli(f"revoke {KIM} --reissue")
    keys = byname.fetch_keys(acme.params, cli(f"invite {KIM}").decode())
    assert [it.identity.attributes.get("$generation") for it in keys] == [1, None]


def test_a_stamp_outlives_a_revocation(acme, cli, fails):
    key = acme.authority.extract(KIM)
    stamped, plain = byname.fetch_stamped_signature(key, b"a"), byname.sign(key, b"a")
    file = byname.fetch_stamped_file(acme.params, KIM, b"a", sign=key)
    time.sleep(1)  # A revocation covers the whole of its second.
    cli(f"revoke {KIM}")
    current = byname.fetch_status(acme.params)
    assert byname.verify(current, KIM, b"a", stamped, details=True).stamped_at
    assert byname.decrypt(key, file, authorities=current, sender=KIM) == b"a"
    with fails("revoked"):
        byname.verify(current, KIM, b"a", plain)


def test_a_server_that_is_down(acme, cli, fails):
    code = cli(f"invite {KIM}")
    acme.server.kill()
    with fails("unavailable"):
        byname.fetch_key(acme.params, code)
    with fails("no-status"):
        byname.fetch_status(acme.params)
    with pytest.warns(UserWarning, match="status"):
        assert byname.fetch_status(acme.params, offline=True).status is None


def test_no_server_is_known(params, kim, fails):
    with fails("invalid-argument", "server"):
        byname.fetch_stamped_signature(kim, b"")


def test_the_manual(acme, cli):
    page = (Path(__file__).parents[1] / "README.md").read_text(encoding="utf-8")
    Path("report.pdf").write_bytes(b"the report")
    Path("code").write_bytes(cli(f"invite {KIM}"))
    blocks = re.findall(r"^```python\n(.*?)^```", page, re.DOTALL | re.MULTILINE)
    assert len(blocks) > 3
    Path("manual.py").write_text("".join(blocks), encoding="utf-8")
    runpy.run_path("manual.py")
