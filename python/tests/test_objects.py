import copy
import multiprocessing
import pickle
import re
import subprocess
import sys
import time
from datetime import datetime, timedelta, timezone
from pathlib import Path

import pytest

import byname

KIM, LEE = "kim@example.org", "lee@example.org"
YESTERDAY = datetime.now(timezone.utc).replace(microsecond=0) - timedelta(days=1)


def test_secrets_are_neither_shown_nor_pickled(authority, kim):
    for secret in [authority, kim, byname.Keyring.parse(kim.serialize())]:
        assert re.fullmatch(r"<[^\n]{1,80}>", f"{secret!r}")
        for protocol in range(pickle.HIGHEST_PROTOCOL + 1):
            with pytest.raises(TypeError, match="secret"):
                pickle.dumps(secret, protocol)
        with pytest.raises(TypeError, match="secret"):
            copy.deepcopy(secret)


def test_passphrases(authority, params, fails):
    file = authority.serialize(passphrase="long enough")
    with fails("passphrase-required"):
        byname.Authority.parse(file)
    with fails("wrong-passphrase"):
        byname.Authority.parse(file, passphrase="other")
    again = byname.Authority.parse(file, passphrase="long enough")
    assert again.public_params.fingerprint == params.fingerprint


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(params, kim, encoding):
    def saved(it):
        return bytearray(it.serialize().replace("\n", "\r\n"), encoding)

    assert byname.PublicParams.parse(saved(params)).fingerprint == params.fingerprint
    assert byname.IdentityKey.parse(saved(kim)).identity == kim.identity


def test_identities(fails):
    spellings = ["Kim <KIM@example.org>", {"id": KIM}, f'{{ "id": "{KIM}" }}', byname.Identity(KIM)]
    (identity,) = {byname.Identity(it) for it in spellings}
    assert (identity.id, str(identity)) == (KIM, f'{{"id":"{KIM}"}}')
    assert pickle.loads(pickle.dumps(identity)) == identity
    with fails("invalid-identity"):
        byname.Identity({"name": "kim"})
    with pytest.raises(TypeError):
        byname.Identity(17)


def test_a_weak_scheme_needs_consent_and_warns(fails):
    with fails("weak-scheme"):
        byname.Authority.generate(encryption="bf-ss512")
    with pytest.warns(UserWarning, match="bf-ss512 is too weak"):
        byname.Authority.generate(encryption="bf-ss512", allow_weak=True)


def test_a_status_is_followed(authority, params, kim, fails):
    signatures = [byname.sign(kim, b""), byname.sign(kim, b"", compact=True)]
    status = authority.sign_status(reissued=[(KIM, 1, YESTERDAY)], revoked=[(LEE, YESTERDAY)])
    # Tables for a name that was used before must not hide its revocation.
    byname.seal_many(params, [(LEE, b"")] * 4)
    current = params.with_status(byname.Status.parse(status.serialize()))
    assert current.standing(LEE).revoked_at == current.standing(KIM).reissued_at == YESTERDAY
    for use in [byname.seal, byname.encrypt]:
        with fails("revoked"):
            use(current, LEE, b"")
    with fails("revoked"):
        byname.encrypt(current, params.recipient(LEE), b"")
    with fails("revoked"):
        authority.extract(LEE, params=current)
    for code, signature in zip(["revoked", "bad-signature"], signatures, strict=True):
        with fails(code):
            byname.verify(current, KIM, b"", signature)

    new = authority.extract(KIM, params=current)
    assert new.identity.attributes == {"$generation": 1, "id": KIM}
    for to in [KIM, current.recipient(KIM), params.recipient(KIM)]:
        assert byname.decrypt(new, byname.encrypt(current, to, b"hello")) == b"hello"
    assert byname.verify(current, KIM, b"", byname.sign(new, b"", compact=True)) == new.identity


def test_a_status_and_an_error_reach_other_processes(authority, params, kim, fails):
    current = params.with_status(authority.sign_status(revoked=[(LEE, YESTERDAY)]))
    with multiprocessing.Pool(1) as pool:
        assert byname.open(kim, pool.apply(byname.seal, [current, KIM, b"a"])) == b"a"
        with fails("revoked"):
            pool.apply(byname.seal, [current, LEE, b"a"])


def test_a_pickle_keeps_the_verdict_on_an_expired_status(authority, params, fails):
    status = authority.sign_status(expires=timedelta(seconds=2))
    strict, lenient = (params.with_status(status, ignore_expiry=it) for it in [False, True])
    time.sleep(3.1)
    assert pickle.loads(pickle.dumps(lenient)).standing(KIM).generation == 0
    with fails("stale-status"):
        pickle.dumps(strict)


def test_the_stubs_match_the_module():
    Path("allowed").write_text("byname.byname")
    stubtest = [sys.executable, "-m", "mypy.stubtest", "byname", "--allowlist", "allowed"]
    assert subprocess.run(stubtest, check=False).returncode == 0
