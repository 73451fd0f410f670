//! An authority with a sensor and a gateway, all made from a seed.

use byname::{
    Authority, Identity, IdentityKey, KeyUse, Period, PublicParams, SealOptions, SetupOptions,
    Signer, embedded,
    status::{Change, Head},
    transport::{TransportPublicKey, read_enrolment_request},
};
pub use byname_known_answers::{Seeded, sign};

/// In the epoch that the probe takes to be the present.
pub const SENSOR: &str = r#"{"epoch":"2027-03","id":"sensor-17"}"#;
/// Likewise.
pub const GATEWAY: &str = r#"{"epoch":"2027-03","id":"gateway"}"#;

/// vBNN on each curve that a device can have, with the default first.
pub const VBNN: [&str; 5] =
    ["vbnn-ristretto255", "vbnn-p256", "vbnn-curve1174", "vbnn-p384", "vbnn-curve383187"];

/// The three.
pub struct Fleet {
    /// Its period is a month. It names a server, which nothing contacts.
    pub authority: Authority,
    /// The key of [`SENSOR`].
    pub sensor: IdentityKey,
    /// The key of [`GATEWAY`].
    pub gateway: IdentityKey,
    /// The sensor's, with the gateway as its recipient.
    pub bundle: Vec<u8>,
}

/// Parses one that must be valid.
pub fn identity(text: &str) -> Identity {
    text.parse().unwrap()
}

/// [`SENSOR`] or [`GATEWAY`], a month later.
pub fn in_next_epoch(name: &str) -> String {
    name.replace("2027-03", "2027-04")
}

/// The head of a status that holds from the start of one day to the start of another.
pub fn between(issued: &str, expires: &str) -> Head {
    Head::new(issued.parse().unwrap(), expires.parse().unwrap())
}

impl Fleet {
    /// With these two schemes.
    pub fn new([encryption, signature]: [&str; 2], seed: u8) -> Self {
        let options = SetupOptions::new().encryption(encryption).signature(signature);
        let options = options.period(Period::Month).allow_weak(true);
        let authority = Authority::generate_with_rng(options, &mut Seeded::new(seed)).unwrap();
        let authority = authority.with_server("https://keys.invalid").unwrap();
        let [sensor, gateway] =
            [SENSOR, GATEWAY].map(|name| authority.extract(&identity(name), KeyUse::Both).unwrap());
        Self { bundle: bundle_of(&sensor, GATEWAY), authority, sensor, gateway }
    }

    /// The authority's.
    pub fn params(&self) -> &PublicParams {
        self.authority.public_params()
    }

    /// A status that revokes `sensor-13`, and gives `sensor-14` the generation 12.
    pub fn status(&self, head: Head) -> Vec<u8> {
        let since = head.issued_at;
        let changes =
            [Change::revocation("sensor-13", since), Change::reissue("sensor-14", 12, since)];
        self.authority.sign_status(head, &changes, &mut Seeded::new(4)).unwrap().as_bytes().into()
    }

    /// The server's reply to a renewal of the sensor's key.
    pub fn wrap_renewed(&self, transport_key: &[u8], key: &[u8]) -> Vec<u8> {
        let (transport, old) =
            (TransportPublicKey::from_bytes(transport_key), self.sensor.identity());
        transport.unwrap().wrap_renewed_key(self.params(), old, key, &mut Seeded::new(3)).unwrap()
    }

    /// The bundle that all devices start with.
    pub fn shared_bundle(&self) -> Vec<u8> {
        embedded::export(self.params(), None, &[identity(GATEWAY)], embedded::ExportOptions::new())
            .unwrap()
            .to_vec()
    }

    /// The authority's answer to the sensor's enrolment request.
    pub fn answer(&self, request: &[u8]) -> Vec<u8> {
        let transport_key = read_enrolment_request(
            self.params(),
            self.sensor.identity(),
            str::from_utf8(request).unwrap(),
        );
        TransportPublicKey::from_bytes(&transport_key.unwrap())
            .unwrap()
            .wrap_key(&self.sensor.to_bytes())
            .unwrap()
    }

    /// A signature by `releases`, whose key is of last year: without a stamp, and with one.
    pub fn sign_update(&self, image: &[u8]) -> [Vec<u8>; 2] {
        let key = self
            .authority
            .extract(&identity(r#"{"epoch":"2026-05","id":"releases"}"#), KeyUse::Sign)
            .unwrap();
        let (mut signer, then) =
            (Signer::new(&key, b"probe").unwrap(), "2026-05-20".parse().unwrap());
        signer.update(image);
        let request = signer.finish_for_stamp(then, &mut Seeded::new(5)).unwrap();
        let stamp = self.authority.stamp(request.hash(), then, &mut Seeded::new(6)).unwrap();
        [request.signature().clone(), request.finish(self.params(), stamp).unwrap()]
            .map(|it| it.to_bytes().to_vec())
    }

    /// What the host seals, given this seed.
    pub fn seal(&self, to: &str, plaintext: &[u8], aad: &[u8], seed: u8) -> Vec<u8> {
        let options = SealOptions::new().aad(aad);
        byname::seal_with_rng(
            self.params(),
            &identity(to),
            plaintext,
            options,
            &mut Seeded::new(seed),
        )
        .unwrap()
    }
}

/// A key and one recipient.
pub fn bundle_of(key: &IdentityKey, to: &str) -> Vec<u8> {
    let options = embedded::ExportOptions::new();
    embedded::export(key.public_params(), Some(key), &[identity(to)], options).unwrap().to_vec()
}
