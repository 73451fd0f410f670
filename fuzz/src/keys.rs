//! Every kind of key file. An input is a file, or a binary object, whose tag tells its kind and whose
//! checksum is added here.

use std::sync::LazyLock;

use byname::{
    Authority, Identity, IdentityKey, KeyUse, Keyring, PublicParams, Recipient, SealOptions,
    VerifyOptions,
    embedded::{self, Bundle, IdentityKeyRef},
    split::{PartialKey, Quorum, Share},
};
use byname_schemes::hash;
use byname_test_support::Seeded;

use crate::{
    Outcome, Target,
    reference::{
        text::{self, essence},
        wire::{self, Object},
    },
    stored::{self, CONTEXT, Set, now},
};

/// Whatever parses encodes to the same bytes, and works: a changed secret is never taken.
pub const TARGET: Target = Target { name: "keys", check, seeds };

const PUBLIC_PARAMS: u8 = 0xb1;
const AUTHORITY: u8 = 0xb2;
const KEY: u8 = 0xb3;
const RECIPIENT: u8 = 0xb4;
const SHARE: u8 = 0xb7;
const PARTIAL_KEY: u8 = 0xb8;
/// An input has only the contents of a bundle after this tag.
const BUNDLE: u8 = 0xb9;

const KEY_PREFIX: &str = "age-plugin-byname-";

static SHARES: LazyLock<[Share; 3]> =
    LazyLock::new(|| [1, 2, 3].map(|number| Share::parse(share_file(number)).unwrap()));

fn share_file(number: u8) -> Vec<u8> {
    stored::read(&format!("server-v1/split/share-{number}.key"))
}

fn kim() -> &'static Identity {
    Set::get(0).key.identity()
}

fn seeds() -> Vec<Vec<u8>> {
    let (first, share) = (Set::get(0), share_file(1));
    let one_of_each_kind = [
        text::dearmor(first.file("authority.pub")),
        text::dearmor(first.file("authority.key")),
        text::unbech32(first.file("sign.key")),
        text::unbech32(first.file("recipient.txt")),
        text::dearmor(&share),
        SHARES[0].extract(kim(), KeyUse::Both).unwrap().to_bytes().to_vec(),
        bundle_of(first),
    ];
    let mut seeds = vec![
        text::dearmor(&stored::read("server-v1/split/authority.pub")),
        text::bech32("age", &[9; 32]).into(),
        [first.file("x25519.key"), first.file("rich.key"), first.file("decrypt.key")].concat(),
        share,
    ];
    seeds.extend(one_of_each_kind.iter().map(|object| wire::with_unknown_extensions(object)));
    seeds.extend(one_of_each_kind);
    for name in ["authority.pub", "authority.key", "both.key", "recipient.txt"] {
        seeds.extend(text::spellings(first.file(name)));
    }
    for set in Set::ALL.map(Set::get) {
        seeds.extend(["authority.pub", "authority.key"].map(|name| text::dearmor(set.file(name))));
        seeds.extend([set.key.to_bytes().to_vec(), bundle_of(set)]);
    }
    seeds.push(with_another_rejection_key());
    seeds
}

fn with_another_rejection_key() -> Vec<u8> {
    let mut key = Set::get(2).key.to_bytes().to_vec();
    let [_, _, decryption, _] = Object::<4>::of(&key, KEY, 0).fields;
    let end =
        key.windows(decryption.len()).position(|it| it == decryption).unwrap() + decryption.len();
    key[end - 1] ^= 1;
    key
}

fn bundle_of(set: &Set) -> Vec<u8> {
    [&[BUNDLE], wire::take_field(&mut &set.bundle.as_bytes()[2..])].concat()
}

fn check(input: &[u8]) -> Outcome {
    match *input.first()? {
        PUBLIC_PARAMS => check_public_params(input),
        AUTHORITY => check_authority(input),
        KEY => check_key(input),
        RECIPIENT => check_recipient(input),
        SHARE => check_share(input),
        PARTIAL_KEY => check_partial_key(input),
        BUNDLE => check_bundle(&input[1..]),
        _ => check_text(input),
    }
}

fn check_text(file: &[u8]) -> Outcome {
    let armored = (PublicParams::parse(file).map(|it| it.serialize()))
        .or_else(|_| Authority::parse(file).map(|it| it.serialize().to_string()))
        .or_else(|_| Share::parse(file).map(|it| it.serialize().to_string()));
    let lower_case = text::decode(file).to_ascii_lowercase().into_bytes();
    if let Ok(canonical) = armored {
        assert!(text::holds(file, &canonical));
    } else if let Ok(recipient) = Recipient::parse(file) {
        assert!(text::holds(&lower_case, &recipient.serialize()));
    } else {
        for key in Keyring::parse(file).ok()?.identity_keys() {
            assert!(text::holds(&lower_case, &key.serialize().to_ascii_lowercase()));
        }
    }
    Some(())
}

fn check_public_params(bytes: &[u8]) -> Outcome {
    let file = text::armor(text::PUBLIC_PARAMS, bytes);
    let params = PublicParams::parse(&file).ok()?;
    assert_eq!(params.serialize(), file);
    let Object { fields: [encryption_key, signature_key], .. } =
        Object::of(bytes, PUBLIC_PARAMS, 3);
    assert_eq!(encryption_key.len(), params.encryption_scheme().public_key_len);
    assert_eq!(signature_key.len(), params.signature_scheme().public_key_len);

    _ = Quorum::of(&params);
    let (to, rng) = (anyone_under(&params), &mut Seeded::new(0));
    byname::seal_with_rng(&params, &to, b"", SealOptions::new(), rng).unwrap();
    Some(())
}

fn check_authority(bytes: &[u8]) -> Outcome {
    let file = text::armor(text::AUTHORITY, bytes);
    let authority = Authority::parse(&file).ok()?;
    assert_eq!(*authority.serialize(), file);
    let [params, secrets @ ..] = Object::<3>::of(bytes, AUTHORITY, 0).fields;
    assert_eq!(authority.public_params().as_bytes(), params);
    if let Some(set) = set_under(authority.public_params()) {
        let stored = text::dearmor(set.file("authority.key"));
        let [_, stored @ ..] = Object::<3>::of(&stored, AUTHORITY, 0).fields;
        assert_eq!(secrets, stored, "a master secret has a second encoding");
    }

    let key = authority.extract(&anyone_under(authority.public_params()), KeyUse::Both).unwrap();
    IdentityKey::from_bytes(&key.to_bytes()).unwrap();
    Some(())
}

fn check_share(bytes: &[u8]) -> Outcome {
    let file = text::armor(text::SHARE, bytes);
    let share = Share::parse(&file).ok()?;
    assert_eq!(*share.serialize(), file);
    let Object { fixed, fields: [params, secrets @ ..] } = Object::<3>::of(bytes, SHARE, 1);
    assert_eq!((&[share.number()][..], share.public_params().as_bytes()), (fixed, params));
    if params == SHARES[0].public_params().as_bytes() {
        let stored = text::dearmor(&share_file(share.number()));
        let [_, stored @ ..] = Object::<3>::of(&stored, SHARE, 1).fields;
        assert_eq!(secrets, stored, "a share has a second encoding");
    }

    let part = share.extract(&anyone_under(share.public_params()), KeyUse::Both).unwrap();
    PartialKey::from_bytes(share.public_params(), &part.to_bytes()).unwrap();
    Some(())
}

fn check_key(bytes: &[u8]) -> Outcome {
    let line = text::bech32(KEY_PREFIX, bytes).to_ascii_uppercase();
    let key = IdentityKey::parse(&line).ok()?;
    assert_eq!(essence(&*key.serialize()), [line]);
    let [params, identity, secrets @ ..] = Object::<4>::of(bytes, KEY, 0).fields;
    assert_eq!(key.public_params().as_bytes(), params);
    assert_eq!(key.identity().as_str().as_bytes(), identity);

    let set = set_under(key.public_params()).expect("a key was forged");
    let is_issued = ["both.key", "rich.key"].into_iter().any(|name| {
        let stored = text::unbech32(set.file(name));
        let [_, owner, issued @ ..] = Object::<4>::of(&stored, KEY, 0).fields;
        let [secrets, issued] = [secrets, issued].map(|it| verifiable(set, it));
        owner == identity && secrets.iter().zip(issued).all(|(it, own)| it.is_empty() || *it == own)
    });
    assert!(is_issued, "a key was forged, or has a second encoding");
    Some(())
}

fn set_under(params: &PublicParams) -> Option<&'static Set> {
    let is_under = |set: &&Set| set.key.public_params().fingerprint() == params.fingerprint();
    Set::ALL.map(Set::get).into_iter().find(is_under)
}

/// A lattice key ends in its rejection key, and any value of that is valid.
fn verifiable<'a>(set: &Set, [encryption, signature]: [&'a [u8]; 2]) -> [&'a [u8]; 2] {
    let is_pairing = set.key.public_params().encryption_scheme().name.starts_with("bf-");
    let free = if is_pairing { 0 } else { 32 };
    [&encryption[..encryption.len().saturating_sub(free)], signature]
}

fn check_partial_key(bytes: &[u8]) -> Outcome {
    let part = PartialKey::from_bytes(SHARES[0].public_params(), bytes).ok()?;
    assert_eq!(*part.to_bytes(), bytes);
    let share = &SHARES[usize::from(part.number()) - 1];
    let issued = share.extract(part.identity(), part.key_use()).unwrap().to_bytes();
    let [given, issued] = [bytes, &issued].map(|it| Object::<3>::of(it, PARTIAL_KEY, 1).fields);
    assert_eq!(given, issued);
    Some(())
}

fn check_recipient(bytes: &[u8]) -> Outcome {
    let line = text::bech32("age1byname", bytes);
    let recipient = Recipient::parse(&line).ok()?;
    assert_eq!(recipient.serialize(), line);
    let (Object { fixed, fields }, (params, identity)) =
        (Object::of(bytes, RECIPIENT, 1), recipient.identity().unwrap());
    assert_eq!(fixed, [u8::from(recipient.is_hidden())]);
    assert_eq!(fields, [params.as_bytes(), identity.as_str().as_bytes()]);
    Some(())
}

fn check_bundle(contents: &[u8]) -> Outcome {
    let checksum = hash("byname/v1/bundle", &[contents]);
    let bytes = [&[BUNDLE, 1], &wire::field(contents)[..], &*checksum].concat();
    let flash = [&bytes[..], &[0xff; 8]].concat();
    let bundle = Bundle::load(&flash).ok()?;
    assert_eq!(bundle.as_bytes(), bytes);

    let mut rest = contents;
    let [params, _, _, mut names] = [(); 4].map(|()| wire::take_field(&mut rest));
    assert_eq!(wire::canonical_extensions(rest), rest);
    assert_eq!(bundle.public_params().as_bytes(), params);
    for name in bundle.key().map(IdentityKeyRef::identity).into_iter().chain(bundle.recipients()) {
        let [stored, _prepared] = [(); 2].map(|()| wire::take_field(&mut names));
        assert_eq!(name.as_str().as_bytes(), stored);
    }
    assert!(names.is_empty());
    use_bundle(&bundle);
    Some(())
}

/// Nothing in a bundle is verified, so its keys reach the schemes as they are. Any of this may fail, but
/// none may panic.
fn use_bundle(bundle: &Bundle<'_>) {
    let (params, rng) = (bundle.public_params(), &mut Seeded::new(0));
    let mut output = vec![0; 16 * 1024];
    if let Some(to) = bundle.recipients().next() {
        _ = embedded::seal(params, to, b"21.5", SealOptions::new(), rng, &mut output);
    }
    let Ok(key) = bundle.key() else { return };
    if let Ok(len) =
        embedded::seal(params, key.identity(), b"21.5", SealOptions::new(), rng, &mut output)
    {
        let mut plaintext = [0; 4];
        let opens = embedded::open(key, &output[..len], &[], &mut plaintext).is_ok();
        assert_eq!(&plaintext, if opens { b"21.5" } else { &[0; 4] });
    }
    if let Ok(len) = embedded::sign_compact(key, b"21.5", CONTEXT, rng, &mut output) {
        let options = VerifyOptions::at(now()).context(CONTEXT);
        _ = embedded::verify_compact(params, key.identity(), b"21.5", &output[..len], options);
    }
}

fn anyone_under(params: &PublicParams) -> Identity {
    params.resolve(&"anyone".parse().unwrap(), now()).unwrap()
}
