//! The two primes of a modulus, and e-th roots by the Chinese remainder theorem.
//!
//! Every step is arithmetic modulo an odd number, and so takes constant time.

use alloc::{vec, vec::Vec};

use subtle::ConstantTimeEq;
use zeroize::Zeroizing;

use super::{E, pow_e};
use crate::{
    declassify,
    modular::{Element, Field},
};

/// The factorisation of a modulus n = p·q. It is wiped on drop.
pub struct Factors {
    n: Field,
    p: Prime,
    q: Prime,
    /// q, modulo n.
    q_in_n: Element,
    /// 1/q modulo p.
    q_inverse: Element,
}

struct Prime {
    field: Field,
    /// 1/e modulo p − 1.
    d: Zeroizing<Vec<u8>>,
}

impl Prime {
    /// d·e = 1 + k·(p − 1) for a k below e. Modulo e that gives k = 1/(1 − p), and then modulo p it
    /// gives d = (1 − k)/e.
    fn new(p: &[u8]) -> Option<Self> {
        let (e, f): (Field, Field) = (Field::new(&E)?, Field::new(p)?);
        let k = e.encode(&e.invert(&e.sub(e.one().clone(), &e.reduce(p))));
        let d = f.mul(&f.sub(f.one().clone(), &f.reduce(&k)), &f.invert(&f.reduce(&E)));
        Some(Self { d: f.encode(&d), field: f })
    }

    fn root(&self, power: &[u8]) -> Element {
        self.field.pow(&self.field.reduce(power), &self.d)
    }
}

impl Factors {
    /// Takes two odd big-endian integers. That they are different primes shows only in
    /// [`root`](Self::root).
    pub fn new(p: &[u8], q: &[u8]) -> Option<Self> {
        // No product reaches this modulus.
        let integers: Field = Field::new(&vec![0xff; p.len() + q.len()])?;
        let product = integers.encode(&integers.mul(&integers.reduce(p), &integers.reduce(q)));
        declassify::bytes(&product);
        let n: Field = Field::new(&product)?;
        let (q_in_n, p) = (n.reduce(q), Prime::new(p)?);
        let q_inverse = p.field.invert(&p.field.reduce(q));
        Some(Self { n, p, q: Prime::new(q)?, q_in_n, q_inverse })
    }

    /// The integers modulo n.
    pub fn modulus(&self) -> &Field {
        &self.n
    }

    /// The e-th root, if it passes its check. One that a fault had spoilt modulo just one of the
    /// primes would reveal the other.
    pub fn root(&self, power: &Element) -> Option<Element> {
        let (n, p, bytes) = (&self.n, &self.p.field, self.n.encode(power));
        // Garner's formula.
        let modulo_q = self.q.field.encode(&self.q.root(&bytes));
        let multiple = p.mul(&p.sub(self.p.root(&bytes), &p.reduce(&modulo_q)), &self.q_inverse);
        let root =
            n.add(n.mul(&n.reduce(&p.encode(&multiple)), &self.q_in_n), &n.reduce(&modulo_q));
        declassify::verdict(pow_e(n, &root).ct_eq(power)).then_some(root)
    }
}
