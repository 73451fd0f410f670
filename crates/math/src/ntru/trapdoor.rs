//! Short preimages: (s₁, s₂) with s₁ + s₂·h = t, drawn so that they tell nothing of the basis.

use super::{
    Basis, Lattice, Polynomial,
    fft::{Fft, Spectrum},
    gaussian::Sampler,
    tree::Tree,
};
use crate::{Keystream, declassify, ring::Ring};

/// A preimage may be this much longer than σ·√(2n).
const SLACK: f64 = 1.1;

/// Less than one draw in 2¹⁴ is too long, so this many mean a fault of the machine.
const ATTEMPTS: usize = 8;

/// A basis, checked and decomposed.
pub struct Trapdoor {
    lattice: Lattice,
    fft: Fft,
    /// The transform of h.
    public_key: Polynomial,
    /// The transforms of −F and f, modulo q.
    dual: [Polynomial; 2],
    /// The transforms of f and F, modulo the other prime.
    column: [Polynomial; 2],
    companion: Ring,
    /// 1/q modulo that prime, in every place.
    q_inverse: Polynomial,
    /// The corner of L in the Gram matrix L·D·L*, and the two entries of D.
    corner: Spectrum,
    trees: [Tree; 2],
}

impl Trapdoor {
    /// Makes a new basis.
    pub fn generate(lattice: &Lattice, stream: &mut Keystream) -> (Basis, Self) {
        // A norm that is within a rounding of its bound can pass one test and fail the other.
        loop {
            let basis = Basis::generate(lattice, stream);
            if let Some(trapdoor) = Self::new(lattice, &basis) {
                return (basis, trapdoor);
            }
        }
    }

    /// There is none unless f·G − g·F = q and the Gram-Schmidt norms are in bounds.
    pub fn new(lattice: &Lattice, basis: &Basis) -> Option<Self> {
        let (ring, companion) = (lattice.ring, lattice.ring.companion());
        if basis.0.iter().any(|part| part.len() != ring.n()) || !basis.is_sound(ring) {
            return None;
        }
        let fft = Fft::wide(ring.n()).narrow();
        let [f, g, upper_f, upper_g] = basis.0.each_ref().map(|part| fft.of_integers(part));
        let (half, q, scale) = (f.len(), f64::from(ring.q()), 1.0 / lattice.max_norm());
        let norm = |j: usize| f[j].norm() + g[j].norm();
        let corner = Spectrum::from_fn(half, |j| {
            (upper_f[j] * f[j].conjugate() + upper_g[j] * g[j].conjugate()).scaled(1.0 / norm(j))
        });
        // The determinant gives the second entry, without the cancellation of the usual formula.
        let first = Spectrum::from_fn(half, |j| (norm(j) * scale).into());
        let second = Spectrum::from_fn(half, |j| (q * q / norm(j) * scale).into());
        let tree = |d| Tree::new(&fft, d, lattice.smoothing);

        let [f, _, upper_f, _] = &basis.0;
        Some(Self {
            lattice: *lattice,
            public_key: basis.public_key(ring),
            dual: [ring.transform(&Polynomial::mapped(upper_f, |c| -c)), ring.transform(f)],
            column: [companion.transform(f), companion.transform(upper_f)],
            q_inverse: companion
                .invert_each(&Polynomial::from_fn(ring.n(), |_| ring.q() % companion.q())),
            companion,
            corner,
            trees: [tree(&first)?, tree(&second)?],
            fft,
        })
    }

    /// The transform of h.
    pub fn public_key(&self) -> &[i32] {
        &self.public_key
    }

    /// The transform of s₂, for the transform of t. The same stream gives the same one everywhere.
    ///
    /// `observe` sees the centre of every draw. Those depend on each rounding, while a preimage
    /// changes with one only rarely.
    pub fn preimage(
        &self,
        t: &[i32],
        stream: Keystream,
        mut observe: impl FnMut(f64),
    ) -> Option<Polynomial> {
        let numerators = self.numerators(t);
        let mut sampler = Sampler::new(stream);
        (0..ATTEMPTS).find_map(|_| {
            let s2 = self.rebuild(&numerators, &self.draw(&numerators, &mut sampler, &mut observe));
            is_short_preimage(&self.lattice, &self.public_key, t, &s2).then_some(s2)
        })
    }

    /// In terms of the basis, (t, 0) is (−t·F, t·f)/q. Only the fractions matter, so the numerators
    /// are reduced while they are still integers.
    pub(super) fn numerators(&self, t: &[i32]) -> [Polynomial; 2] {
        let ring = self.lattice.ring;
        self.dual.each_ref().map(|dual| {
            let mut numerator = ring.product(t, dual);
            ring.inverse(&mut numerator);
            numerator.iter_mut().for_each(|c| *c = ring.centered(*c));
            numerator
        })
    }

    /// Integer coordinates near `numerators`/q.
    fn draw(
        &self,
        numerators: &[Polynomial; 2],
        sampler: &mut Sampler,
        observe: &mut impl FnMut(f64),
    ) -> [Polynomial; 2] {
        let (n, scale) = (self.lattice.ring.n(), 1.0 / f64::from(self.lattice.ring.q()));
        let [mut t0, t1] =
            numerators.each_ref().map(|a| self.fft.forward(n, |i| f64::from(a[i]) * scale));
        let [mut z0, mut z1] = [(); 2].map(|()| Polynomial::zeros(n));
        let z1_values = self.trees[1].sample(&self.fft, &t1, sampler, observe, &mut z1);
        for (j, t0) in t0.iter_mut().enumerate() {
            *t0 = *t0 + (t1[j] - z1_values[j]) * self.corner[j];
        }
        self.trees[0].sample(&self.fft, &t0, sampler, observe, &mut z0);
        [z0, z1]
    }

    /// The transform of s₂ = (z₀ − t₀)·f + (z₁ − t₁)·F. That is a small integer, so it can be found
    /// modulo the other prime, where q has an inverse.
    pub(super) fn rebuild(&self, numerators: &[Polynomial; 2], z: &[Polynomial; 2]) -> Polynomial {
        let (other, ring) = (&self.companion, self.lattice.ring);
        let mut s2 = Polynomial::zeros(ring.n());
        for ((numerator, z), column) in numerators.iter().zip(z).zip(&self.column) {
            let mut difference = z.clone();
            other.multiply_add(
                &mut difference,
                &Polynomial::mapped(numerator, |c| -c),
                &self.q_inverse,
            );
            other.forward(&mut difference);
            other.multiply_add(&mut s2, &difference, column);
        }
        other.inverse(&mut s2);
        // A fault could leave any value here. The shifts keep it one that the transform takes.
        s2.iter_mut().for_each(|c| *c = other.centered(*c) << 10 >> 10);
        ring.forward(&mut s2);
        s2
    }
}

/// Whether s₁ = t − s₂·h and s₂ are as short as a trapdoor makes them. All three are transforms.
pub fn is_short_preimage(lattice: &Lattice, h: &[i32], t: &[i32], s2: &[i32]) -> bool {
    let (ring, mut s1) = (lattice.ring, Polynomial::mapped(t, |value| -value));
    ring.multiply_add(&mut s1, s2, h);
    let mut length = 0;
    for mut part in [s1, Polynomial::mapped(s2, |value| value)] {
        ring.inverse(&mut part);
        // At most 2¹¹ squares of up to 2⁵² and a little.
        length +=
            part.iter().map(|&c| u64::from(ring.centered(c).unsigned_abs()).pow(2)).sum::<u64>();
    }
    let limit = SLACK * SLACK * lattice.variance() * f64::from(2 * ring.n() as u32);
    declassify::value(length <= limit as u64)
}
