from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import datetime, timedelta
from typing import Any, Literal, Protocol, TypeAlias, final, overload, type_check_only

from typing_extensions import Buffer, Self

__all__ = [
    "Authority",
    "BynameError",
    "Identity",
    "IdentityKey",
    "Keyring",
    "Packet",
    "PublicParams",
    "Standing",
    "Status",
    "Verified",
    "decrypt",
    "encrypt",
    "fetch_key",
    "fetch_keys",
    "fetch_stamped_file",
    "fetch_stamped_signature",
    "fetch_status",
    "finish_fetch",
    "open",
    "open_many",
    "receive_packet",
    "seal",
    "seal_many",
    "send_packet",
    "sign",
    "verify",
    "verify_many",
]

@type_check_only
class _Reader(Protocol):
    def read(self, size: int, /) -> bytes: ...

@type_check_only
class _Windows(Protocol):
    def __getitem__(self, sender: str, /) -> str | bytes: ...
    def __setitem__(self, sender: str, window: str, /) -> None: ...

@type_check_only
class _Writer(Protocol):
    def write(self, data: bytes, /) -> int | None: ...

_Text: TypeAlias = str | Buffer
_Data: TypeAlias = Buffer | _Reader
_Time: TypeAlias = datetime | str
_Name: TypeAlias = str | Mapping[str, Any] | Identity
_Names: TypeAlias = _Name | Iterable[_Name]
_Keys: TypeAlias = IdentityKey | Keyring | Iterable[IdentityKey]
_Authorities: TypeAlias = PublicParams | Iterable[PublicParams]
_Use: TypeAlias = Literal["decrypt", "sign", "both"]
_Period: TypeAlias = Literal["year", "month", "day"]
_Credential: TypeAlias = _Text | IdentityKey | Mapping[str, _Text | IdentityKey]
_SealRow: TypeAlias = tuple[_Name, Buffer] | tuple[_Name, Buffer, _Text]

class BynameError(Exception):
    code: str
    index: int  # only from the functions named *_many

@final
class Identity:
    def __new__(cls, name: _Name) -> Self: ...
    @property
    def id(self) -> str: ...
    @property
    def attributes(self) -> dict[str, Any]: ...
    def __eq__(self, other: object, /) -> bool: ...
    def __hash__(self) -> int: ...

@final
class Authority:
    @staticmethod
    def generate(
        *,
        encryption: str | None = None,
        signature: str | None = None,
        period: _Period | None = None,
        server: str | None = None,
        allow_weak: bool = False,
    ) -> Authority: ...
    @staticmethod
    def parse(file: _Text, *, passphrase: str | None = None) -> Authority: ...
    @property
    def public_params(self) -> PublicParams: ...
    def extract(
        self,
        identity: _Name,
        *,
        use: _Use | None = None,
        params: PublicParams | None = None,
        ignore_time_lock: bool = False,
    ) -> IdentityKey: ...
    def sign_status(
        self,
        *,
        revoked: Sequence[tuple[_Name, _Time]] = ...,
        reissued: Sequence[tuple[_Name, int, _Time]] = ...,
        new_owners: Sequence[tuple[_Name, int, _Time]] = ...,
        expires: timedelta = ...,
        serial: int = 0,
        retired: bool = False,
    ) -> Status: ...
    def serialize(self, *, passphrase: str | None = None) -> str: ...

@final
class PublicParams:
    @staticmethod
    def parse(file: _Text) -> PublicParams: ...
    def serialize(self) -> str: ...
    @property
    def fingerprint(self) -> str: ...
    @property
    def period(self) -> _Period | None: ...
    @property
    def server(self) -> str | None: ...
    @property
    def status(self) -> Status | None: ...
    def resolve(self, identity: _Name) -> Identity: ...
    def recipient(
        self, identity: _Name, *, hidden: bool = False, allow_mixing: bool = False
    ) -> str: ...
    def with_status(self, status: Status, *, ignore_expiry: bool = False) -> PublicParams: ...
    def standing(self, identity: _Name) -> Standing: ...

@final
class IdentityKey:
    @staticmethod
    def parse(file: _Text, *, passphrase: str | None = None) -> IdentityKey: ...
    @property
    def identity(self) -> Identity: ...
    @property
    def public_params(self) -> PublicParams: ...
    @property
    def use(self) -> _Use: ...
    def serialize(self, *, passphrase: str | None = None) -> str: ...

@final
class Keyring:
    @staticmethod
    def parse(file: _Text, *, passphrase: str | None = None) -> Keyring: ...
    @property
    def identity_keys(self) -> list[IdentityKey]: ...

@final
class Status:
    @staticmethod
    def parse(file: Buffer) -> Status: ...
    def serialize(self) -> bytes: ...
    @property
    def issued_at(self) -> datetime: ...
    @property
    def expires_at(self) -> datetime: ...
    @property
    def retired(self) -> bool: ...

@final
class Standing:
    @property
    def generation(self) -> int: ...
    @property
    def owned_since(self) -> int: ...
    @property
    def reissued_at(self) -> datetime | None: ...
    @property
    def revoked_at(self) -> datetime | None: ...

@final
class Packet:
    def __new__(cls, sender: Identity, counter: int, payload: Buffer, sealed: bool) -> Self: ...
    @property
    def sender(self) -> Identity: ...
    @property
    def counter(self) -> int: ...
    @property
    def payload(self) -> bytes: ...
    @property
    def sealed(self) -> bool: ...

@final
class Verified:
    def __new__(
        cls,
        signer: Identity,
        authority: str,
        claimed_time: datetime | None,
        stamped_at: datetime | None,
    ) -> Self: ...
    @property
    def signer(self) -> Identity: ...
    @property
    def authority(self) -> str: ...
    @property
    def claimed_time(self) -> datetime | None: ...
    @property
    def stamped_at(self) -> datetime | None: ...

@overload
def encrypt(
    params: PublicParams | None,
    to: _Names,
    data: _Data,
    *,
    output: None = None,
    sign: IdentityKey | None = None,
    armor: bool = False,
    epoch: str | None = None,
    after: _Time | None = None,
    until: _Time | None = None,
    once: bool = False,
    backup: _Names | None = None,
    hide_recipients: bool = False,
) -> bytes: ...
@overload
def encrypt(
    params: PublicParams | None,
    to: _Names,
    data: _Data,
    *,
    output: _Writer,
    sign: IdentityKey | None = None,
    armor: bool = False,
    epoch: str | None = None,
    after: _Time | None = None,
    until: _Time | None = None,
    once: bool = False,
    backup: _Names | None = None,
    hide_recipients: bool = False,
) -> None: ...
@overload
def decrypt(
    keys: _Keys,
    data: _Data | str,
    *,
    output: None = None,
    details: Literal[False] = False,
    authorities: _Authorities | None = None,
    sender: _Name | None = ...,
    at: _Time | None = None,
    unverified: bool = False,
) -> bytes: ...
@overload
def decrypt(
    keys: _Keys,
    data: _Data | str,
    *,
    output: _Writer,
    details: Literal[False] = False,
    authorities: _Authorities | None = None,
    sender: _Name | None = ...,
    at: _Time | None = None,
    unverified: bool = False,
) -> None: ...
@overload
def decrypt(
    keys: _Keys,
    data: _Data | str,
    *,
    output: None = None,
    details: Literal[True],
    authorities: _Authorities | None = None,
    sender: _Name | None = ...,
    at: _Time | None = None,
    unverified: bool = False,
) -> tuple[bytes, Verified | None]: ...
@overload
def decrypt(
    keys: _Keys,
    data: _Data | str,
    *,
    output: _Writer,
    details: Literal[True],
    authorities: _Authorities | None = None,
    sender: _Name | None = ...,
    at: _Time | None = None,
    unverified: bool = False,
) -> tuple[None, Verified | None]: ...
@overload
def sign(
    key: IdentityKey, data: _Data, *, compact: Literal[False] = False, context: _Text | None = None
) -> str: ...
@overload
def sign(
    key: IdentityKey, data: _Data, *, compact: Literal[True], context: _Text | None = None
) -> bytes: ...
@overload
def verify(
    params: _Authorities,
    signer: _Name | None,
    data: _Data,
    signature: _Text,
    *,
    details: Literal[False] = False,
    context: _Text | None = None,
    at: _Time | None = None,
) -> Identity: ...
@overload
def verify(
    params: _Authorities,
    signer: _Name | None,
    data: _Data,
    signature: _Text,
    *,
    details: Literal[True],
    context: _Text | None = None,
    at: _Time | None = None,
) -> Verified: ...
def send_packet(
    key: IdentityKey,
    counter: int,
    payload: Buffer,
    *,
    to: _Name | None = None,
    params: PublicParams | None = None,
) -> bytes: ...
def receive_packet(
    params: PublicParams,
    sender: _Names | Callable[[Identity], bool] | None,
    packet: Buffer,
    windows: _Windows,
    *,
    keys: _Keys | None = None,
    grace: timedelta | None = None,
) -> Packet: ...
def seal(params: PublicParams, to: _Name, data: Buffer, *, aad: _Text | None = None) -> bytes: ...
def open(keys: _Keys, sealed: _Text, *, aad: _Text | None = None) -> bytes: ...
@overload
def seal_many(
    params: PublicParams, rows: Iterable[_SealRow], *, return_exceptions: Literal[False] = False
) -> list[bytes]: ...
@overload
def seal_many(
    params: PublicParams, rows: Iterable[_SealRow], *, return_exceptions: bool
) -> list[bytes | Exception]: ...
@overload
def open_many(
    keys: _Keys,
    rows: Iterable[_Text | tuple[_Text, _Text]],
    *,
    return_exceptions: Literal[False] = False,
) -> list[bytes]: ...
@overload
def open_many(
    keys: _Keys, rows: Iterable[_Text | tuple[_Text, _Text]], *, return_exceptions: bool
) -> list[bytes | Exception]: ...
@overload
def verify_many(
    params: _Authorities,
    rows: Iterable[tuple[_Name, _Data, _Text]],
    *,
    return_exceptions: Literal[False] = False,
    context: _Text | None = None,
    at: _Time | None = None,
) -> list[Identity]: ...
@overload
def verify_many(
    params: _Authorities,
    rows: Iterable[tuple[_Name, _Data, _Text]],
    *,
    return_exceptions: bool,
    context: _Text | None = None,
    at: _Time | None = None,
) -> list[Identity | Exception]: ...
def fetch_key(
    params: _Authorities,
    credential: _Credential,
    *,
    server: str | None = None,
    identity: _Name | None = None,
    file: _Data | str | None = None,
    use: _Use | None = None,
) -> IdentityKey: ...
def fetch_keys(
    params: _Authorities,
    credential: _Credential,
    *,
    server: str | None = None,
    identity: _Name | None = None,
    file: _Data | str | None = None,
    use: _Use | None = None,
) -> list[IdentityKey]: ...
def finish_fetch(key: IdentityKey) -> None: ...
def fetch_status(
    params: PublicParams, *, server: str | None = None, offline: bool = False, refresh: bool = False
) -> PublicParams: ...
def fetch_stamped_signature(
    key: IdentityKey, data: _Data, *, context: _Text | None = None, server: str | None = None
) -> str: ...
@overload
def fetch_stamped_file(
    params: PublicParams | None,
    to: _Names,
    data: _Data,
    *,
    sign: IdentityKey,
    output: None = None,
    server: str | None = None,
    armor: bool = False,
) -> bytes: ...
@overload
def fetch_stamped_file(
    params: PublicParams | None,
    to: _Names,
    data: _Data,
    *,
    sign: IdentityKey,
    output: _Writer,
    server: str | None = None,
    armor: bool = False,
) -> None: ...
