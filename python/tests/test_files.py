import io
import pickle
import random
from datetime import datetime, timedelta, timezone
from pathlib import Path
from types import SimpleNamespace

import pyrage
import pytest

import byname

KIM, LEE = "kim@example.org", "lee@example.org"
LARGE = random.Random(1).randbytes(3 * 2**20 + 5)
TOMORROW = datetime.now(timezone.utc) + timedelta(days=1)


class Trickle(io.RawIOBase):
    """Like a socket, it takes and gives less than it is asked to."""

    def __init__(self, data=b""):
        self.inner = io.BytesIO(data)
        self.getvalue = self.inner.getvalue

    def read(self, size):
        return self.inner.read(min(size, 9999))

    def write(self, data):
        return self.inner.write(data[:9999])


@pytest.mark.parametrize("data", [b"", b"hello", LARGE], ids=len)
@pytest.mark.parametrize("is_signed", [False, True])
@pytest.mark.parametrize("armor", [False, True])
def test_bytes_and_files_agree(params, kim, lee, data, is_signed, armor):
    options = {"sign": lee if is_signed else None, "armor": armor}
    file, content = Trickle(), Trickle()
    assert byname.encrypt(params, KIM, Trickle(data), output=file, **options) is None
    assert byname.decrypt(kim, file.getvalue(), authorities=params) == data
    file = Trickle(byname.encrypt(params, KIM, memoryview(bytearray(data)), **options))
    byname.decrypt(kim, file, output=content, authorities=params)
    assert content.getvalue() == data


def test_the_command_line_reads_and_writes_the_same(cli):
    cli("setup acme --period month --post-quantum")
    Path("passphrase").write_text("pässword\n", encoding="utf-8")
    cli(f"extract -m acme/authority.key {KIM} --new-passphrase-file passphrase -o locked.key")
    key = byname.IdentityKey.parse(Path("locked.key").read_bytes(), passphrase="pässword")
    Path("kim.key").write_text(key.serialize())
    params = key.public_params

    file = byname.encrypt(params, "Kim Lee <Kim@Example.org>", b"hello", sign=key)
    assert cli(f"decrypt -k kim.key --from {KIM}", file) == b"hello"
    mail = "Dear Kim,\r\n" + cli(f"encrypt --armor --to {KIM}", b"hello").decode()
    assert byname.decrypt(key, mail) == b"hello"
    assert cli("open -k kim.key --aad 7", byname.seal(params, KIM, b"21", aad="7")) == b"21"
    assert byname.open(key, cli(f"seal --to {KIM}", b"21")) == b"21"
    Path("sig").write_text(byname.sign(key, b"report", context="é"))
    cli(f"verify -s sig --context é --from {KIM}", b"report")
    assert byname.verify(params, KIM, b"report", cli("sign -k kim.key", b"report")) == key.identity


def test_a_sender_is_proved_or_the_file_is_refused(params, kim, lee, fails):
    file = byname.encrypt(params, KIM, b"hello", sign=lee)
    other = byname.Authority.generate().public_params
    data, proof = byname.decrypt(kim, file, authorities=[other, params], sender=LEE, details=True)
    assert (data, proof.signer.id, proof.authority) == (b"hello", LEE, params.fingerprint)
    assert byname.decrypt(kim, file, unverified=True, details=True) == (b"hello", None)
    for code, options in {
        "signed-file": {},
        "wrong-signer": {"authorities": params, "sender": KIM},
        "wrong-authority": {"authorities": other},
        "invalid-argument": {"sender": LEE, "unverified": True},
    }.items():
        with fails(code):
            byname.decrypt(kim, file, **options)
    assert pickle.loads(pickle.dumps(proof)).claimed_time == proof.claimed_time
    for sender in [LEE, None]:
        with fails("unsigned"):
            byname.decrypt(kim, byname.encrypt(params, KIM, b""), authorities=params, sender=sender)


def test_damage_and_wrong_keys(params, kim, lee, fails):
    file = byname.encrypt(params, KIM, LARGE)
    with fails("decryption-failed"):
        byname.decrypt(kim, file[:-1])
    with fails("no-matching-key", KIM):
        byname.decrypt(lee, file)
    assert byname.decrypt([lee, kim], file) == LARGE


def test_recipients(params, kim, fails):
    file = byname.encrypt(None, [params.recipient(KIM, hidden=True), params.recipient(KIM)], b"a")
    assert (file.count(b"-> byname"), byname.decrypt(kim, file)) == (1, b"a")
    assert len(file) == len(byname.encrypt(params, {"id": KIM}, b"a", hide_recipients=True))
    assert byname.encrypt(params, [KIM, KIM.upper()], b"", once=True).count(b"-> byname") == 1
    for code, to in {"several-addresses": f"{KIM}, {LEE}", "invalid-recipient": []}.items():
        with fails(code):
            byname.encrypt(params, to, b"")
    with fails("invalid-argument", "hidden"):
        byname.encrypt(params, KIM, b"", once=True, hide_recipients=True)


def test_a_time_lock_holds_for_every_recipient(authority, params, kim, fails):
    age_key = pyrage.x25519.Identity.generate()
    spare, locked = str(age_key.to_public()), {"id": KIM, "after": TOMORROW}
    with fails("invalid-argument", "backup"):
        byname.encrypt(params, [KIM, spare], b"", after=TOMORROW)
    with fails("invalid-argument", "backup"):
        byname.encrypt(params, [locked, spare], b"")
    with fails("invalid-argument", "time zone"):
        byname.encrypt(params, KIM, b"", after=datetime(2099, 1, 1))

    file = byname.encrypt(params, KIM, b"hello", after=TOMORROW, backup=spare)
    with fails("no-matching-key"):
        byname.decrypt(kim, file)
    with fails("not-yet-valid"):
        authority.extract(locked)
    assert byname.decrypt(authority.extract(locked, ignore_time_lock=True), file) == b"hello"
    assert byname.decrypt(byname.Keyring.parse(str(age_key)), file) == b"hello"
    assert pyrage.decrypt(file, [age_key]) == b"hello"


@pytest.mark.parametrize("data", ["report.pdf", Path("report.pdf"), io.StringIO("text"), 7, None])
def test_only_bytes_are_content(params, kim, data):
    with pytest.raises(TypeError, match="expected bytes"):
        byname.encrypt(params, KIM, data)


def test_the_errors_of_a_file_pass_through(params):
    class Failing(io.BytesIO):
        def read(self, size):
            if self.tell() > 2**20:
                raise LookupError("my own")
            return super().read(size)

    with pytest.raises(LookupError, match="my own"):
        byname.encrypt(params, KIM, Failing(LARGE))
    with open("/dev/full", "wb", buffering=0) as full, pytest.raises(OSError, match="No space"):
        byname.encrypt(params, KIM, LARGE, output=full)


def test_a_write_that_returns_no_length_is_not_repeated(params, kim):
    file, pieces = byname.encrypt(params, KIM, b"hello"), []
    byname.decrypt(kim, file, output=SimpleNamespace(write=lambda it: not pieces.append(it)))
    assert pieces == [b"hello"]
    with pytest.raises(OSError, match="only part"):
        byname.decrypt(kim, file, output=SimpleNamespace(write=lambda _: 1))
