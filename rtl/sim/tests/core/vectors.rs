//! The core's results are Rust's, bit for bit.

use byname::fpga::Port;
use byname_rtl::{SETS, command::*, simulator::Simulator};

use crate::{Dice, Inputs, frame, v_bound};

#[test]
fn two_hundred_seeded_ones_for_each_set() {
    for set in SETS {
        let mut core = Simulator::new(set);
        (0..200).for_each(|seed| Inputs::seeded(set, seed).check(set, &mut core));
    }
}

#[test]
fn whatever_stalls() {
    for set in SETS {
        let mut core = Simulator::new(set);
        for (stalls, seed) in [[128, 0, 0], [0, 128, 0], [0, 0, 128], [9; 3], [99; 3], [0, 0, 230]]
            .into_iter()
            .zip(0..)
        {
            core.conditions.stalls = stalls;
            Inputs::seeded(set, seed).check(set, &mut core);
        }
    }
}

#[test]
fn extreme_coefficients() {
    for set in SETS {
        let (mut core, mut dice, q) = (Simulator::new(set), Dice(1), set.q);
        let mut inputs = Inputs::seeded(set, 0);
        let extremes = [0, 1, q / 2, q / 2 + 1, (1 << q.ilog2()) - 1, 1 << q.ilog2(), q - 1];
        for (first, second) in
            extremes.into_iter().flat_map(|first| [(first, 0), (first, 1), (first, q - 1)])
        {
            [inputs.h, inputs.t, inputs.s, inputs.u] =
                [first, first, first, second].map(|it| vec![it; set.n]);
            inputs.v.fill(first.min(v_bound(set) - 1));
            inputs.message.fill(if second == 0 { 0 } else { 0xff });
            inputs.check(set, &mut core);
        }
        for _ in 0..10 {
            let mut mixed =
                || dice.many(set.n, 7).into_iter().map(|it| extremes[it as usize]).collect();
            [inputs.h, inputs.t, inputs.s, inputs.u] = [(); 4].map(|()| mixed());
            inputs.check(set, &mut core);
        }
    }
}

/// The transform of a constant is that constant everywhere. So with s = 1, u sets the first copy of the first
/// bit, which can then take their sum across the limit in steps of 1.
#[test]
fn at_the_threshold_of_a_bit() {
    for set in SETS {
        let (mut core, mut inputs) = (Simulator::new(set), Inputs::seeded(set, 0));
        let (copies, is_whole) = (u32::try_from(set.v_count / 256).unwrap(), v_bound(set) == set.q);
        let (quarter, expanded) =
            if is_whole { (set.q / 4, set.q / 4) } else { (v_bound(set) / 4, (set.q + 2) / 4) };
        inputs.s.fill(1);
        inputs.v.fill(quarter);
        inputs.v[0] = 0;
        let at_limit = copies * (set.q / 4) - (copies - 1) * expanded;
        for (distance, bit) in
            [(at_limit, 0), (at_limit + 1, 1), (set.q - at_limit, 0), (set.q - at_limit - 1, 1)]
        {
            inputs.u.fill(distance);
            inputs.check(set, &mut core);
            let ciphertext = [&inputs.u[..], &inputs.v].concat();
            assert_eq!(
                core.send(&frame(DECRYPT, &ciphertext), &[]).reply[1] & 1,
                bit,
                "{}",
                set.name
            );
        }
    }
}

/// A keystream never has these. With h = t = 0, v is the noise e₂ alone.
#[test]
fn extreme_random_words() {
    for set in &SETS[..2] {
        let mut core = Simulator::new(*set);
        for command in [LOAD_MASTER, LOAD_RECIPIENT] {
            core.exchange(&frame(command, &vec![0; set.n]), &[], &mut [0]).unwrap();
        }
        for (word, noise) in [(0, set.q - 1), (u32::MAX, 1)] {
            let reply = core.send(&frame(ENCRYPT, &[0; 8]), &[word; 1024]).reply;
            assert_eq!(reply[1 + set.n..], vec![noise; set.v_count]);
        }
    }
}
