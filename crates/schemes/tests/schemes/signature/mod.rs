//! What every signature scheme must do.

mod degenerate;
mod recovery;

use byname_schemes::{
    Context, DynSignature, Error, MasterKeys, RandomSource, SecretBytes, Verifier,
    hess::Hess,
    pairing::Bls12381,
    shamir::Shamir,
    tso::Tso,
    type1::{SS512, SS1024, SS1536, SS3840, SS7680},
    vbnn::{self, Vbnn},
};
use byname_test_support::Stuck;

use crate::{
    fixture::{
        Broken, KIM, OTHERS, Seeded, check_issuing, damaged, damaged_at_every, issue, seeds,
    },
    reference,
};

macro_rules! suite {
    ($($name:ident: $scheme:expr,)*) => {$(
        mod $name {
            use super::*;

            fn case() -> Case {
                static SCHEME: &dyn DynSignature = &$scheme;
                Case::new(&stringify!($name).trim_start_matches("slow_").replace('_', "-"), SCHEME)
            }

            suite! { @
                keys_belong_to_one_authority_and_identity
                every_form_agrees
                anything_else_fails
                any_damage_fails
                degenerate_values_are_refused
                the_papers_equations_hold_and_nonces_are_hedged
                carries_as_much_as_it_says
            }
        }
    )*};
    (@ $($test:ident)*) => {$(
        #[test]
        fn $test() {
            case().$test();
        }
    )*};
}

suite! {
    vbnn_ristretto255: Vbnn::<vbnn::Ristretto255>::SCHEME,
    vbnn_p256: Vbnn::<vbnn::P256>::SCHEME,
    vbnn_p384: Vbnn::<vbnn::P384>::SCHEME,
    vbnn_curve1174: Vbnn::<vbnn::Curve1174>::SCHEME,
    vbnn_curve383187: Vbnn::<vbnn::Curve383187>::SCHEME,
    vbnn_ss1536: Vbnn::<vbnn::Ss1536>::SCHEME,
    hess_bls12381: Hess(Bls12381),
    hess_ss512: Hess(&SS512),
    slow_hess_ss1024: Hess(&SS1024),
    slow_hess_ss1536: Hess(&SS1536),
    slow_hess_ss3840: Hess(&SS3840),
    slow_hess_ss7680: Hess(&SS7680),
    tso_bls12381: Tso(Bls12381),
    tso_ss1536: Tso(&SS1536),
    shamir_1024: Shamir::with_bits(1024),
    slow_shamir_2048: Shamir::with_bits(2048),
    slow_shamir_3072: Shamir::with_bits(3072),
}

fn stuck() -> Stuck<'static> {
    Stuck(&[0])
}

/// A scheme, with an authority and the key of [`KIM`].
struct Case {
    name: String,
    scheme: &'static dyn DynSignature,
    master: MasterKeys,
    key: SecretBytes,
    verifier: Box<dyn Verifier>,
}

impl Case {
    fn new(name: &str, scheme: &'static dyn DynSignature) -> Self {
        let (master, key) = issue(scheme, 1);
        let verifier = scheme.verifier(&master.public).unwrap();
        Self { name: name.into(), scheme, master, key, verifier }
    }

    fn try_sign(
        &self,
        key: &[u8],
        context: &Context<'_>,
        message: &[u8],
        rng: &mut dyn RandomSource,
    ) -> Result<Vec<u8>, Error> {
        let mut signature = vec![0; self.scheme.sizes().output];
        self.scheme.sign(&self.master.public, key, context, [&[], message], rng, &mut signature)?;
        Ok(signature)
    }

    fn sign(&self, message: &[u8], rng: &mut dyn RandomSource) -> Vec<u8> {
        self.try_sign(&self.key, &KIM, message, rng).unwrap()
    }

    /// A verifier that is prepared for [`KIM`], and has heard from it.
    fn prepared(&self) -> Option<Box<dyn Verifier>> {
        let prepared = self.verifier.prepare(&KIM.binding);
        assert_eq!(
            prepared.is_some(),
            self.name.starts_with("vbnn") || self.name.starts_with("tso")
        );
        prepared.inspect(|own| own.verify(&KIM, b"", &self.sign(b"", &mut stuck())).unwrap())
    }

    /// The verdict of the plain, the loaded and the prepared form, which must be one.
    fn judge(&self) -> impl Fn(&Context<'_>, &[u8], &[u8]) -> Result<(), Error> {
        let prepared = self.prepared();
        move |context, message, signature| {
            let verdict = self.scheme.verify(&self.master.public, context, message, signature);
            for verifier in prepared.iter().chain([&self.verifier]) {
                assert_eq!(verifier.verify(context, message, signature), verdict);
            }
            verdict
        }
    }

    fn keys_belong_to_one_authority_and_identity(&self) {
        check_issuing(self.scheme, |binding, key| self.verifier.check_key(binding, key));
    }

    fn every_form_agrees(&self) {
        let (signer, judge) =
            (self.scheme.signer(&self.master.public, &self.key).unwrap(), self.judge());
        for seed in seeds(self.scheme) {
            let mut signature = vec![0; self.scheme.sizes().output];
            signer(&KIM, [&[], b"message"], &mut Seeded::new(seed), &mut signature).unwrap();
            assert_eq!(signature, self.sign(b"message", &mut Seeded::new(seed)));
            judge(&KIM, b"message", &signature).unwrap();
        }
        assert_eq!(self.try_sign(&self.key, &KIM, b"", &mut Broken), Err(Error::Random));
    }

    fn anything_else_fails(&self) {
        let (signature, judge) = (self.sign(b"message", &mut stuck()), self.judge());
        assert_eq!(judge(&KIM, b"massage", &signature), Err(Error::Rejected));
        let stranger = issue(self.scheme, 2).0.public;
        assert!(self.scheme.verify(&stranger, &KIM, b"message", &signature).is_err());

        let issuer = self.scheme.issuer(&self.master.secret, &self.master.public).unwrap();
        for other in &OTHERS {
            assert_eq!(judge(other, b"message", &signature), Err(Error::Rejected));
            let theirs = issuer(&other.binding).unwrap();
            judge(other, b"", &self.try_sign(&theirs, other, b"", &mut stuck()).unwrap()).unwrap();
        }
        // Each signs in the other's name. Neither passes, even when it comes again.
        for other in &OTHERS[..3] {
            let theirs = issuer(&other.binding).unwrap();
            let fresh = self.verifier.prepare(&KIM.binding);
            for (key, context) in [(&theirs, &KIM), (&self.key, other)] {
                let posing = self.try_sign(key, context, b"", &mut stuck()).unwrap();
                assert_eq!(judge(context, b"", &posing), Err(Error::Rejected));
                for verifier in fresh.iter().chain(&fresh) {
                    assert_eq!(verifier.verify(context, b"", &posing), Err(Error::Rejected));
                }
            }
            // Two vBNN keys with one R would reveal the master secret.
            assert_ne!(theirs[..32], self.key[..32]);
        }
    }

    /// Every bit of the two longest curves would take an hour. They run the code of the other three.
    fn any_damage_fails(&self) {
        let signature = self.sign(b"message", &mut stuck());
        let is_slow = matches!(&*self.name, "hess-ss3840" | "hess-ss7680");
        for changed in damaged_at_every(if is_slow { 331 } else { 1 }, &signature) {
            assert!(self.verifier.verify(&KIM, b"message", &changed).is_err());
        }
        let judge = self.judge();
        for changed in damaged(&signature).step_by(if signature.len() > 160 { 199 } else { 7 }) {
            assert!(judge(&KIM, b"message", &changed).is_err());
        }
    }

    fn the_papers_equations_hold_and_nonces_are_hedged(&self) {
        let verify = |context, message, signature: &[u8]| {
            reference::verify(&self.name, &self.master, context, message, signature)
        };
        let commitment = |context, message, rng: &mut dyn RandomSource| {
            let signature = self.try_sign(&self.key, context, message, rng).unwrap();
            verify(context, message, &signature).unwrap().commitment
        };
        let first = commitment(&KIM, b"one", &mut stuck());
        assert_ne!(first, commitment(&KIM, b"two", &mut stuck()));
        if self.name != "hess-ss7680" {
            assert_ne!(first, commitment(&KIM, b"one", &mut Seeded::new(0)));
            assert_ne!(first, commitment(&OTHERS[3], b"one", &mut stuck()));
            assert!(verify(&KIM, b"two", &self.sign(b"one", &mut stuck())).is_none());
        }
    }
}

/// Whoever could compute the nonce of a stuck source would get the key from one signature.
#[test]
fn nonces_depend_on_the_key() {
    static SCHEMES: [(&str, &dyn DynSignature); 4] = [
        ("vbnn-p256", &Vbnn::<vbnn::P256>::SCHEME),
        ("hess-ss512", &Hess(&SS512)),
        ("tso-ss1536", &Tso(&SS1536)),
        ("shamir-1024", &Shamir::with_bits(1024)),
    ];
    let [vbnn, hess, tso, shamir] = SCHEMES.map(|(name, scheme)| Case::new(name, scheme));
    let sign = |case: &Case, key: &[u8]| case.try_sign(key, &KIM, b"", &mut stuck()).unwrap();
    let other_key = |case: &Case| issue(case.scheme, 2).1;

    // h, r₂ and t depend on the key only through the nonce.
    let other_s = [&vbnn.key[..33], &other_key(&vbnn)[33..]].concat();
    assert_ne!(sign(&vbnn, &vbnn.key)[33..65], sign(&vbnn, &other_s)[33..65]);
    assert_ne!(sign(&tso, &tso.key)[192..], sign(&tso, &other_key(&tso))[192..]);
    assert_ne!(sign(&shamir, &shamir.key)[128..], sign(&shamir, &[1; 128])[128..]);

    // k·d = u − v·d, so with one k, twice the key would give twice the point.
    let curve = SS512.curve();
    let k_times = |d| {
        let signature = sign(&hess, &curve.compress(d));
        let minus_v = curve.negate_scalar(&curve.decode_scalar(&signature[64..]).unwrap());
        let u = curve.decompress(&signature[..64]).unwrap();
        curve.add(&u, &curve.mul(d, &minus_v).unwrap()).unwrap()
    };
    let d = curve.decompress(&hess.key).unwrap();
    let (first, twice_d) = (k_times(&d), curve.add(&d, &d).unwrap());
    assert_ne!(
        curve.compress(&curve.add(&first, &first).unwrap()),
        curve.compress(&k_times(&twice_d))
    );
}

#[test]
fn a_stuck_source_still_makes_a_modulus_of_two_primes() {
    let master = byname_schemes::Scheme::setup(&Shamir::with_bits(1024), &mut stuck()).unwrap();
    assert_ne!(master.secret[..64], master.secret[64..]);
}
