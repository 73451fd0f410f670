//! The operations of `byname/cryptid`. Numbers come and go as decimal text.

mod decimal;

use alloc::{string::String, vec::Vec};

use byname_schemes::{
    Error, SecretBytes,
    rfc5091::{self, Coordinates, Dialect, EncodedParameters, Level, Parameters, Remembered},
};

use crate::{Failure, Global, HostRandom, operations, records};

type Result<T> = core::result::Result<T, Failure>;

static REMEMBERED: Global<Remembered> = Global::new(Remembered::new());

// These have the names and the order of CryptID's own objects.
records!(
    struct Point {
        x: String,
        y: String,
    }

    struct PublicParameters {
        field_order: String,
        subgroup_order: String,
        point_p: Point,
        point_ppublic: Point,
        security_level: usize,
    }

    struct Setup {
        master_secret: String,
        public_parameters: PublicParameters,
    }

    struct Ciphertext {
        u: Point,
        v: Vec<u8>,
        w: Vec<u8>,
    }

    struct Signature {
        u: Point,
        v: String,
    }
);

operations!(
    fn setup(security_level: usize) -> Result<Setup> {
        let made = Parameters::setup(level(security_level)?, &mut HostRandom);
        let (parameters, secret) = PARAMETERS.check(made)?;
        let EncodedParameters { p, q, generator, p_pub, .. } = parameters.encode();
        let public_parameters = PublicParameters {
            field_order: number(&p),
            subgroup_order: number(&q),
            point_p: point(&generator),
            point_ppublic: point(&p_pub),
            security_level,
        };
        Ok(Setup { master_secret: number(&secret), public_parameters })
    }

    fn extract(parameters: PublicParameters, secret: &str, identity: &[u8]) -> Result<Point> {
        let mut remembered = REMEMBERED.get();
        let known = PARAMETERS.check(remembered.validate_vartime(&parameters.parse()?))?;
        let secret = SecretBytes::from(MASTER_SECRET.number(secret)?);
        Ok(point(&MASTER_SECRET.check(known.parameters().extract(&secret, identity))?))
    }

    fn encrypt(
        is_rfc: bool,
        parameters: PublicParameters,
        identity: &[u8],
        message: &[u8],
    ) -> Result<Ciphertext> {
        let mut remembered = REMEMBERED.get();
        let known = PARAMETERS.check(remembered.validate_vartime(&parameters.parse()?))?;
        let sealed =
            known.parameters().encrypt(dialect(is_rfc), identity, message, &mut HostRandom);
        let rfc5091::Ciphertext { u, v, w } = IDENTITY.check(sealed)?;
        Ok(Ciphertext { u: point(&u), v, w })
    }

    fn decrypt(
        is_rfc: bool,
        parameters: PublicParameters,
        key: Point,
        ciphertext: Ciphertext,
    ) -> Result<Vec<u8>> {
        let mut remembered = REMEMBERED.get();
        let known = PARAMETERS.check(remembered.validate_vartime(&parameters.parse()?))?;
        let (parameters, key) = PRIVATE_KEY.check(known.with_key(&PRIVATE_KEY.point(&key)?))?;
        let Ciphertext { u, v, w } = ciphertext;
        let sealed = rfc5091::Ciphertext { u: CIPHERTEXT.point(&u)?, v, w };
        match parameters.decrypt(dialect(is_rfc), key, &sealed) {
            Err(Error::Rejected) => {
                Err(CIPHERTEXT.fails("it was changed, or is for another key or dialect"))
            }
            message => Ok(core::mem::take(&mut *CIPHERTEXT.check(message)?)),
        }
    }

    fn sign(
        is_rfc: bool,
        parameters: PublicParameters,
        key: Point,
        identity: &[u8],
        message: &[u8],
    ) -> Result<Signature> {
        let mut remembered = REMEMBERED.get();
        let known = PARAMETERS.check(remembered.validate_vartime(&parameters.parse()?))?;
        let (parameters, key) = PRIVATE_KEY.check(known.with_key(&PRIVATE_KEY.point(&key)?))?;
        let signed = parameters.sign(dialect(is_rfc), key, identity, message, &mut HostRandom);
        let rfc5091::Signature { u, v } = IDENTITY.check(signed)?;
        Ok(Signature { u: point(&u), v: number(&v) })
    }

    fn verify(
        is_rfc: bool,
        parameters: PublicParameters,
        identity: &[u8],
        message: &[u8],
        signature: Signature,
    ) -> Result<()> {
        let mut remembered = REMEMBERED.get();
        let known = PARAMETERS.check(remembered.validate_vartime(&parameters.parse()?))?;
        let Signature { u, v } = &signature;
        let signature = rfc5091::Signature { u: SIGNATURE.point(u)?, v: SIGNATURE.number(v)? };
        SIGNATURE.check(known.parameters().verify(dialect(is_rfc), identity, message, &signature))
    }

    fn forget_keys() {
        REMEMBERED.get().forget_keys();
    }
);

/// The argument that is to blame for a failure.
#[derive(Clone, Copy)]
struct Subject {
    code: &'static str,
    name: &'static str,
}

const PARAMETERS: Subject = Subject { code: "invalid-key", name: "publicParameters" };
const MASTER_SECRET: Subject = Subject { code: "invalid-key", name: "masterSecret" };
const PRIVATE_KEY: Subject = Subject { code: "invalid-key", name: "privateKey" };
const IDENTITY: Subject = Subject { code: "invalid-identity", name: "identity" };
const CIPHERTEXT: Subject = Subject { code: "decryption-failed", name: "ciphertext" };
const SIGNATURE: Subject = Subject { code: "bad-signature", name: "signature" };

impl Subject {
    fn fails(self, cause: &str) -> Failure {
        Failure { code: self.code, message: [self.name, " is invalid: ", cause].concat() }
    }

    fn check<T>(self, outcome: byname_schemes::Result<T>) -> Result<T> {
        outcome.map_err(|cause| match cause {
            Error::Random => Failure { code: "random", message: cause.describe().into() },
            _ => self.fails(cause.describe()),
        })
    }

    fn number(self, digits: &str) -> Result<Vec<u8>> {
        decimal::parse(digits.as_bytes())
            .ok_or_else(|| self.fails("a number is not decimal, or is too long"))
    }

    fn point(self, Point { x, y }: &Point) -> Result<Coordinates> {
        Ok([self.number(x)?.into(), self.number(y)?.into()])
    }
}

impl PublicParameters {
    fn parse(&self) -> Result<EncodedParameters> {
        Ok(EncodedParameters {
            level: level(self.security_level)?,
            p: PARAMETERS.number(&self.field_order)?,
            q: PARAMETERS.number(&self.subgroup_order)?,
            generator: PARAMETERS.point(&self.point_p)?,
            p_pub: PARAMETERS.point(&self.point_ppublic)?,
        })
    }
}

fn level(index: usize) -> Result<Level> {
    Level::ALL.get(index).copied().ok_or_else(|| PARAMETERS.fails("there is no such securityLevel"))
}

fn dialect(is_rfc: bool) -> Dialect {
    if is_rfc { Dialect::Rfc5091 } else { Dialect::CryptId }
}

fn number(bytes: &[u8]) -> String {
    String::from_utf8(decimal::print(bytes)).expect("digits are ASCII")
}

fn point([x, y]: &Coordinates) -> Point {
    Point { x: number(x), y: number(y) }
}
