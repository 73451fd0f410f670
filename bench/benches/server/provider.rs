//! As much of an identity provider as the server asks for: one RSA-2048 key, as most have.

use std::{
    io::{BufReader, Write},
    net::TcpListener,
    thread,
    time::UNIX_EPOCH,
};

use aws_lc_rs::{
    rand::SystemRandom,
    rsa::KeySize,
    signature::{
        KeyPair, ParsedPublicKey, RSA_PKCS1_2048_8192_SHA256, RSA_PKCS1_SHA256, RsaKeyPair,
        RsaPublicKeyComponents,
    },
};
use base64ct::{Base64UrlUnpadded as Base64, Encoding};
use serde_json::json;

use crate::load::read_head;

pub struct Provider {
    pub issuer: String,
    key: RsaKeyPair,
    public: ParsedPublicKey,
}

impl Provider {
    pub fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let issuer = format!("http://{}", listener.local_addr().unwrap());
        let key = RsaKeyPair::generate(KeySize::Rsa2048).unwrap();
        let RsaPublicKeyComponents::<Vec<u8>> { n, e } = key.public_key().into();
        let [n, e] = [n, e].map(|number| Base64::encode_string(&number));

        // One document serves for discovery and as the key set.
        let keys = json!([{ "kty": "RSA", "n": n, "e": e }]);
        let document = json!({ "issuer": issuer, "jwks_uri": issuer, "keys": keys });
        thread::spawn(move || {
            for mut connection in listener.incoming().map(Result::unwrap) {
                read_head(&mut BufReader::new(&connection));
                write!(connection, "HTTP/1.0 200 OK\r\n\r\n{document}").unwrap();
            }
        });
        let public = ParsedPublicKey::new(&RSA_PKCS1_2048_8192_SHA256, key.public_key()).unwrap();
        Self { issuer, key, public }
    }

    pub fn token(&self, address: &str) -> String {
        let now = UNIX_EPOCH.elapsed().unwrap().as_secs();
        let claims = json!({
            "iss": self.issuer, "aud": "keys", "iat": now, "exp": now + 86_400,
            "sub": address, "email": address, "email_verified": true,
        });
        let parts = [json!({ "alg": "RS256" }), claims];
        let signed = parts.map(|part| Base64::encode_string(part.to_string().as_bytes())).join(".");
        let (random, mut signature) = (SystemRandom::new(), [0; 256]);
        self.key.sign(&RSA_PKCS1_SHA256, &random, signed.as_bytes(), &mut signature).unwrap();
        format!("{signed}.{}", Base64::encode_string(&signature))
    }

    pub fn verify(&self, token: &str) {
        let (signed, signature) = token.rsplit_once('.').unwrap();
        self.public.verify_sig(signed.as_bytes(), &Base64::decode_vec(signature).unwrap()).unwrap();
    }
}
