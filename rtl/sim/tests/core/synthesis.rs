//! Yosys can map the core to an FPGA.

use byname_rtl::{SETS, synthesis::synthesise};

/// Any latch, loop or unexpected cell also fails.
#[test]
fn slow_synthesis_infers_the_memories_and_multipliers() {
    let area = synthesise(SETS[2]);
    assert!(area.dsps == 12 && area.half_block_rams >= 16 && area.luts < 2500, "{area:?}");
}
