//! Making and checking a basis: Algorithm 1 of Güneysu and Oder, "Towards lightweight identity-based
//! encryption for the post-quantum-secure Internet of Things".

use subtle::ConstantTimeEq;

use super::{Lattice, Polynomial, fft::Fft, gaussian::wide_polynomial, solve::solve};
use crate::{Keystream, declassify, ring::Ring};

/// f, g, F and G. Their coefficients fit 16 bits.
pub struct Basis(pub [Polynomial; 4]);

impl Basis {
    /// Tries pairs f and g until one will do. Only the number of tries shows in the time.
    pub(super) fn generate(lattice: &Lattice, stream: &mut Keystream) -> Self {
        let (ring, wide) = (lattice.ring, Fft::wide(lattice.ring.n()));
        let (fft, variance) = (wide.narrow(), lattice.max_norm() / f64::from(2 * ring.n() as u32));
        loop {
            let [f, g] = [(); 2].map(|()| wide_polynomial(ring.n(), variance, stream));
            // The resultant of f has the parity of f(1), and the solver needs an odd one.
            if declassify::value(f.iter().sum::<i32>() & 1 == 0) || !is_short(lattice, &fft, &f, &g)
            {
                continue;
            }
            let Some([upper_f, upper_g]) = solve(&wide, &f, &g, ring.q(), lattice.log_size) else {
                continue;
            };
            let basis = Self([f, g, upper_f, upper_g]);
            if basis.is_sound(ring) {
                return basis;
            }
        }
    }

    /// Whether the coefficients fit 16 bits, f has an inverse modulo q, and f·G − g·F = q.
    ///
    /// The left side is then below 2⁴², so it is enough to compare it modulo two primes.
    pub(super) fn is_sound(&self, ring: &Ring) -> bool {
        let excess = self
            .0
            .iter()
            .flat_map(|part| part.iter())
            .fold(0, |bits, c| bits | c.wrapping_add(1 << 15) >> 16);
        if declassify::value(excess != 0) {
            return false;
        }
        let solves = |modulo: &Ring| {
            let [f, g, upper_f, upper_g] = self.0.each_ref().map(|part| modulo.transform(part));
            let mut right = Polynomial::from_fn(ring.n(), |_| ring.q() % modulo.q());
            modulo.multiply_add(&mut right, &g, &upper_f);
            modulo.product(&f, &upper_g).ct_eq(&right)
        };
        let has_zero =
            ring.transform(&self.0[0]).iter().fold(0, |bits, value| bits | (value - 1) >> 31);
        declassify::verdict(solves(ring) & solves(&ring.companion()) & has_zero.ct_eq(&0))
    }

    /// The transform of h = g/f.
    pub(super) fn public_key(&self, ring: &Ring) -> Polynomial {
        ring.product(&ring.transform(&self.0[1]), &ring.invert_each(&ring.transform(&self.0[0])))
    }
}

/// The longest Gram-Schmidt vector is the first of one half: (g, −f), or q·(f*, g*)/(f·f* + g·g*).
fn is_short(lattice: &Lattice, fft: &Fft, f: &[i32], g: &[i32]) -> bool {
    let (f, g, q) = (fft.of_integers(f), fft.of_integers(g), f64::from(lattice.ring.q()));
    let norms = f.iter().zip(g.iter()).map(|(f, g)| f.norm() + g.norm());
    let (first, second) =
        norms.fold((0.0, 0.0), |(first, second), norm| (first + norm, second + q * q / norm));
    let limit = lattice.max_norm() * f64::from(f.len() as u32);
    declassify::value(first.max(second) <= limit)
}
