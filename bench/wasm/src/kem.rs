//! Encryption schemes with no formats around them.

use alloc::{boxed::Box, string::String, vec, vec::Vec};

use byname_schemes::{
    Binding, Context, Decapsulator, DynKem, Encapsulator, Issuer,
    boneh_franklin::BonehFranklin,
    lattice::{LATTICE_1024, LATTICE_2048},
    pairing::Bls12381,
    type1::{FixedCurve, SS1536},
};
use byname_wasm::{Handle, HostRandom, operations, records};

/// The identity of every loaded key, and the one for which an authority is prepared.
const KIM: &[u8] = b"kim";

struct Authority {
    scheme: String,
    issuer: Issuer,
    public: Box<dyn Encapsulator>,
    prepared: Option<Box<dyn Encapsulator>>,
}

struct Key {
    scheme: String,
    decapsulate: Decapsulator,
}

records!(
    struct MasterKeys {
        secret: Vec<u8>,
        public_key: Vec<u8>,
    }
);

operations!(
    fn setup(scheme: &str) -> MasterKeys {
        let keys = named(scheme).setup(&mut HostRandom).unwrap();
        MasterKeys { secret: keys.secret.to_vec(), public_key: keys.public }
    }

    fn load_authority(scheme: String, secret: &[u8], public_key: &[u8]) -> Handle<Authority> {
        let issuer = named(&scheme).issuer(secret, public_key).unwrap();
        let public = named(&scheme).encapsulator(public_key).unwrap();
        let prepared = public.prepare(&context(&scheme, KIM).binding);
        Handle::new(Authority { scheme, issuer, public, prepared })
    }

    fn extract(handle: Handle<Authority>, identity: &[u8]) -> Vec<u8> {
        let Authority { scheme, issuer, .. } = &*handle.get();
        issuer(&context(scheme, identity).binding).unwrap().to_vec()
    }

    fn encapsulate(handle: Handle<Authority>, identity: &[u8]) -> Vec<u8> {
        let Authority { scheme, public, prepared, .. } = &*handle.get();
        let public = prepared.as_ref().filter(|_| identity == KIM).unwrap_or(public);
        let mut ciphertext = vec![0; named(scheme).sizes().output];
        public.encapsulate(&context(scheme, identity), &mut HostRandom, &mut ciphertext).unwrap();
        ciphertext
    }

    fn load_key(scheme: String, public_key: &[u8], key: &[u8]) -> Handle<Key> {
        let decapsulate = named(&scheme).decapsulator(public_key, key).unwrap();
        Handle::new(Key { scheme, decapsulate })
    }

    /// A rejection gives zeros, so that both outcomes cost the same on their way to JavaScript.
    fn decapsulate(handle: Handle<Key>, ciphertext: &[u8]) -> Vec<u8> {
        let Key { scheme, decapsulate } = &*handle.get();
        decapsulate(&context(scheme, KIM), ciphertext).unwrap_or_default().to_vec()
    }
);

fn named(scheme: &str) -> &'static dyn DynKem {
    static BF_SS1536: BonehFranklin<&FixedCurve> = BonehFranklin(&SS1536);
    match scheme {
        "bf-bls12381" => &BonehFranklin(Bls12381),
        "bf-ss1536" => &BF_SS1536,
        "lattice-1024" => &LATTICE_1024,
        "lattice-2048" => &LATTICE_2048,
        _ => unreachable!(),
    }
}

fn context<'a>(scheme: &'a str, identity: &'a [u8]) -> Context<'a> {
    Context { binding: Binding { scheme, authority: &[0; 32], identity }, purpose: b"file" }
}
