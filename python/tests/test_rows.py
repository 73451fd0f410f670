import io
import os
import signal
import threading
from datetime import datetime, timezone

import pytest

import byname

KIM, LEE = "kim@example.org", "lee@example.org"


def test_results_keep_their_rows_order(params, kim, lee):
    rows = [((KIM, LEE)[n % 2], b"%d" % n, str(n)) for n in range(1100)]
    sealed = byname.seal_many(params, iter(rows))
    opened = byname.open_many([kim, lee], [(it, str(n)) for n, it in enumerate(sealed)])
    assert opened == [data for _, data, _ in rows]
    assert byname.open_many(kim, byname.seal_many(params, [[KIM, b"a"]])) == [b"a"]
    assert byname.seal_many(params, []) == []


def test_a_failure_names_its_row(params, kim, fails):
    rows = [(KIM, b"a"), ("kim@@example.org", b"b"), (KIM, None), (KIM,), "ab", (KIM, b"c")]
    with fails("invalid-identity", "index 1") as raised:
        byname.seal_many(params, rows)
    assert raised.value.index == 1
    first, *errors, last = byname.seal_many(params, rows, return_exceptions=True)
    assert byname.open_many(kim, [first, last]) == [b"a", b"c"]
    kinds = [byname.BynameError, TypeError] * 2
    assert [(type(it), it.index) for it in errors] == list(zip(kinds, [1, 2, 3, 4], strict=True))


def test_verify_many(params, kim):
    good, compact = byname.sign(kim, b"a"), byname.sign(kim, io.BytesIO(b"a"), compact=True)
    rows = [(KIM, b"a", good), (KIM, b"a", compact), (KIM, b"b", good), (LEE, b"a", good)]
    *results, missing = byname.verify_many(
        params, [*rows, (None, b"a", good)], return_exceptions=True
    )
    assert results[:2] == [kim.identity] * 2
    assert [it.code for it in results[2:]] == ["bad-signature", "wrong-signer"]
    assert isinstance(missing, TypeError)


def test_a_signer_is_judged_at_a_time(authority, params, fails):
    key = authority.extract({"id": KIM, "until": datetime(2099, 1, 1, tzinfo=timezone.utc)})
    signature = byname.sign(key, b"a", context="bills")
    proof = byname.verify(params, None, b"a", signature, context="bills", at="signed", details=True)
    assert proof.signer.attributes == {"id": KIM, "until": "2099-01-01T00:00:00Z"}
    assert proof.stamped_at is None
    with fails("expired"):
        byname.verify(params, KIM, b"a", signature, context="bills", at="2099-01-02")
    with fails("bad-signature"):
        byname.verify(params, KIM, b"a", signature)


def test_other_threads_run_meanwhile_and_can_interrupt(params):
    rows = iter([(f"user{n}", b"") for n in range(200_000)])
    # The timer's thread needs the lock, and a list's iterator runs no Python code that could yield it.
    timer = threading.Timer(0.2, os.kill, [os.getpid(), signal.SIGINT])
    timer.start()
    with pytest.raises(KeyboardInterrupt):
        byname.seal_many(params, rows, return_exceptions=True)
    assert next(rows, None)
