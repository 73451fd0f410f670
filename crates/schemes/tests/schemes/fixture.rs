use byname_schemes::{Binding, Context, MasterKeys, Result, Scheme, SecretBytes};
pub use byname_test_support::{Broken, Seeded};

pub const KIM: Context<'static> = Context {
    binding: Binding { scheme: "scheme", authority: &[1; 32], identity: b"kim" },
    purpose: b"purpose",
};

/// Contexts that differ from [`KIM`] in one part each.
pub const OTHERS: [Context<'static>; 4] = [
    Context { binding: Binding { scheme: "other", ..KIM.binding }, ..KIM },
    Context { binding: Binding { authority: &[2; 32], ..KIM.binding }, ..KIM },
    Context { binding: Binding { identity: b"lee", ..KIM.binding }, ..KIM },
    Context { purpose: b"other", ..KIM },
];

/// A master key pair, and the key that it issues to [`KIM`].
pub fn issue(scheme: &dyn Scheme, seed: u8) -> (MasterKeys, SecretBytes) {
    let master = scheme.setup(&mut Seeded::new(seed)).unwrap();
    let key = scheme.issuer(&master.secret, &master.public).unwrap()(&KIM.binding).unwrap();
    assert_eq!((master.public.len(), key.len()), (scheme.sizes().public, scheme.sizes().key));
    assert_eq!(master.secret.len(), scheme.sizes().secret);
    (master, key)
}

/// `bytes` with each bit changed, cut at each length, and extended. Only slow schemes have long
/// encodings, and for those a few changes spread over the whole must do.
pub fn damaged(bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    damaged_at_every(if bytes.len() <= 160 { 1 } else { bytes.len() * 8 / 5 - 1 }, bytes)
}

/// The same, with one of every `step` bits changed.
pub fn damaged_at_every(step: usize, bytes: &[u8]) -> impl Iterator<Item = Vec<u8>> {
    let flipped = (0..bytes.len() * 8).step_by(step).map(|bit| {
        let mut copy = bytes.to_vec();
        copy[bit / 8] ^= 1 << (bit % 8);
        copy
    });
    let cut = (0..bytes.len()).map(|len| bytes[..len].to_vec());
    flipped.chain(cut).chain([[bytes, &[0]].concat()])
}

/// Seeds to try: fewer for a slow scheme.
pub fn seeds(scheme: &dyn Scheme) -> std::ops::Range<u8> {
    0..if scheme.sizes().output <= 160 { 20 } else { 1 }
}

/// What the authority's side of any scheme must do.
pub fn check_issuing(scheme: &dyn Scheme, check_key: impl Fn(&Binding<'_>, &[u8]) -> Result<()>) {
    let (master, key) = issue(scheme, 1);
    let (stranger, foreign_key) = issue(scheme, 2);
    assert_eq!(key, issue(scheme, 1).1, "extraction is deterministic");
    assert!(scheme.setup(&mut Broken).is_err());
    assert!(scheme.issuer(&stranger.secret, &master.public).is_err());
    assert!(scheme.issuer(&vec![0; master.secret.len()], &master.public).is_err());

    check_key(&KIM.binding, &key).unwrap();
    assert!(check_key(&KIM.binding, &foreign_key).is_err());
    for other in &OTHERS[..3] {
        assert!(check_key(&other.binding, &key).is_err());
    }
    // A lattice key ends with a rejection key, of which any value is as good as another.
    let checked = &key[..key.len() - if key.len() > 1000 { 32 } else { 0 }];
    for other in
        damaged(&key).filter(|other| other.len() != key.len() || !other.starts_with(checked))
    {
        assert!(check_key(&KIM.binding, &other).is_err());
    }
}
