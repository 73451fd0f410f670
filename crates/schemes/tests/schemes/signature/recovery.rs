//! Messages that travel inside their signature.

use byname_schemes::Error;

use super::{Case, stuck};
use crate::{
    fixture::{KIM, OTHERS, damaged},
    reference,
};

impl Case {
    fn carry(&self, carried: &[u8]) -> Result<Vec<u8>, Error> {
        let (public, signed) = (&self.master.public, [carried, b"rest"]);
        let [mut plain, mut loaded] = [(); 2].map(|()| vec![0; self.scheme.sizes().output]);
        let outcome = self.scheme.sign(public, &self.key, &KIM, signed, &mut stuck(), &mut plain);
        let signer = self.scheme.signer(public, &self.key).unwrap();
        assert_eq!(signer(&KIM, signed, &mut stuck(), &mut loaded), outcome);
        assert_eq!(plain, loaded);
        outcome.map(|()| plain)
    }

    pub(super) fn carries_as_much_as_it_says(&self) {
        let (capacity, prepared) = (self.scheme.capacity(), self.prepared());
        assert_eq!(capacity, if self.name.starts_with("tso") { 15 } else { 0 });
        for len in [capacity + 1, 256] {
            assert_eq!(self.carry(&vec![1; len]), Err(Error::Length));
        }
        let recover = |context, message, signature: &[u8]| {
            let mut carried = [0xaa; 15];
            let len =
                self.scheme.recover(&self.master.public, context, message, signature, &mut carried);
            for verifier in prepared.iter().chain([&self.verifier]) {
                let mut same = [0xaa; 15];
                assert_eq!(
                    (verifier.recover(context, message, signature, &mut same), same),
                    (len, carried)
                );
            }
            assert!(
                len.is_ok() || carried == [0xaa; 15],
                "nothing is released from a bad signature"
            );
            len.map(|len| carried[..len].to_vec())
        };
        if capacity == 0 {
            assert_eq!(recover(&KIM, b"", &self.sign(b"", &mut stuck())), Err(Error::Rejected));
            return;
        }

        // Zeros at the end are part of a message, and not padding.
        for carried in (0..=capacity).flat_map(|len| [vec![0; len], vec![0xff; len]]) {
            assert_eq!(recover(&KIM, b"rest", &self.carry(&carried).unwrap()), Ok(carried));
        }
        let signature = self.carry(b"21.5").unwrap();
        assert_eq!(self.verifier.verify(&KIM, b"rest", &signature), Err(Error::Rejected));
        assert_eq!(recover(&KIM, b"test", &signature), Err(Error::Rejected));
        for other in &OTHERS {
            assert_eq!(recover(other, b"rest", &signature), Err(Error::Rejected));
        }
        for changed in damaged(&signature).step_by(7) {
            assert!(recover(&KIM, b"rest", &changed).is_err());
        }

        let [first, second] = [b"21.5", b"21.6"].map(|carried| {
            let signature = self.carry(carried).unwrap();
            let found =
                reference::verify(&self.name, &self.master, &KIM, b"rest", &signature).unwrap();
            assert_eq!(found.carried, carried);
            found.commitment
        });
        assert_ne!(first, second, "the nonce depends on what is carried");
    }
}
