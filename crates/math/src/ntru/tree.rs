//! Fast Fourier sampling (Ducas and Prest, "Fast Fourier orthogonalization"), as Falcon uses it.
//!
//! A basis of two rows has the Gram matrix L·D·L*. Each entry of D is again such a matrix, over the
//! ring of half the degree, and so on down to the Gram-Schmidt norms of all 2n rows.

use super::{
    fft::{Fft, Spectrum},
    gaussian::{Sampler, Width},
    real::Complex,
};
use crate::{WipedBox, declassify};

/// The decomposition of one entry of D, in the order in which sampling reads it.
pub(super) struct Tree {
    /// The corner of each L.
    corners: Spectrum,
    leaves: WipedBox<Width>,
}

impl Tree {
    /// `d` holds the entry's values, scaled so that a leaf of 1 gets the deviation `min_deviation`.
    /// There is no tree if a leaf is out of the sampler's range.
    pub(super) fn new(fft: &Fft, d: &[Complex], min_deviation: f64) -> Option<Self> {
        let count = d.len() / 2 * d.len().ilog2() as usize;
        let mut tree = Self { corners: Spectrum::zeros(count), leaves: WipedBox::zeros(d.len()) };
        let is_in_range = decompose(fft, d, min_deviation, &mut tree.corners, &mut tree.leaves);
        declassify::value(is_in_range).then_some(tree)
    }

    /// Draws an integer polynomial z near the target, writes it to `coefficients`, and gives its
    /// values.
    pub(super) fn sample(
        &self,
        fft: &Fft,
        target: &[Complex],
        sampler: &mut Sampler,
        observe: &mut impl FnMut(f64),
        coefficients: &mut [i32],
    ) -> Spectrum {
        let (mut z, mut scratch) =
            (Spectrum::zeros(target.len()), Spectrum::zeros(2 * target.len()));
        let (corners, leaves) = (&self.corners[..], &self.leaves[..]);
        Descent { fft, sampler, observe, coefficients, corners, leaves }.sample(
            target,
            &mut z,
            &mut scratch,
            0,
        );
        z
    }
}

/// Whether every leaf is in range.
fn decompose(
    fft: &Fft,
    d: &[Complex],
    min_deviation: f64,
    corners: &mut [Complex],
    leaves: &mut [Width],
) -> bool {
    if let [leaf] = leaves {
        let is_in_range;
        (*leaf, is_in_range) = Width::new(d[0].re, min_deviation);
        return is_in_range;
    }
    // The matrix is [[even, odd], [odd*, even]], and `even` is real.
    let (half, mut parts) = (d.len() / 2, Spectrum::zeros(d.len()));
    fft.split(d, &mut parts);
    let (d0, d1) = parts.split_at_mut(half);
    let (later, rest) = corners.split_at_mut((corners.len() - half) / 2);
    let (own, earlier) = rest.split_at_mut(half);
    for ((corner, even), odd) in own.iter_mut().zip(&mut *d0).zip(&mut *d1) {
        let inverse = 1.0 / even.re;
        *corner = odd.conjugate().scaled(inverse);
        (*even, *odd) = (even.re.into(), (even.re - odd.norm() * inverse).into());
    }
    let (later_leaves, earlier_leaves) = leaves.split_at_mut(half);
    decompose(fft, d1, min_deviation, later, later_leaves)
        & decompose(fft, d0, min_deviation, earlier, earlier_leaves)
}

/// One walk over a tree, with what is left of it.
struct Descent<'a, O> {
    fft: &'a Fft,
    sampler: &'a mut Sampler,
    observe: &'a mut O,
    coefficients: &'a mut [i32],
    corners: &'a [Complex],
    leaves: &'a [Width],
}

impl<O: FnMut(f64)> Descent<'_, O> {
    /// For the coefficients at `first` and at regular steps from it.
    fn sample(
        &mut self,
        target: &[Complex],
        z: &mut [Complex],
        scratch: &mut [Complex],
        first: usize,
    ) {
        let half = target.len() / 2;
        let (z_parts, scratch) = scratch.split_at_mut(2 * half);
        self.fft.split(target, z);
        let ((t0, t1), (z0, z1)) = (z.split_at_mut(half), z_parts.split_at_mut(half));

        self.sample_part(t1, z1, scratch, first + self.coefficients.len() / (4 * half));
        let corners = self.corners.split_off(..half).expect("the tree has the target's degree");
        for ((t0, &corner), (&t1, &z1)) in t0.iter_mut().zip(corners).zip(t1.iter().zip(&*z1)) {
            *t0 = *t0 + (t1 - z1) * corner;
        }
        self.sample_part(t0, z0, scratch, first);
        self.fft.merge(z_parts, z);
    }

    #[inline]
    fn sample_part(
        &mut self,
        target: &[Complex],
        z: &mut [Complex],
        scratch: &mut [Complex],
        first: usize,
    ) {
        let [centres] = *target else { return self.sample(target, z, scratch, first) };
        // At the degree 2, the two rows are orthogonal and equally long.
        let width = *self.leaves.split_off_first().expect("the tree has the target's degree");
        (self.observe)(centres.re);
        (self.observe)(centres.im);
        let (re, im) =
            (self.sampler.sample(centres.re, width), self.sampler.sample(centres.im, width));
        self.coefficients[first] = re;
        self.coefficients[first + self.coefficients.len() / 2] = im;
        z[0] = Complex { re: re.into(), im: im.into() };
    }
}
