//! The cycles of an instruction, from Arm's technical reference manuals for Cortex-M0 and Cortex-M4.
//!
//! Each range is taken at its slow end, but the M0's multiplier is the one of a single cycle. Memory has no
//! wait states. An instruction that its condition skips is counted in full.

use crate::Core;

/// Refilling the M4's pipeline takes one to three cycles.
const M4_REFILL: u32 = 3;
const PC: usize = 15;

/// One line of QEMU's disassembly.
#[derive(Clone, Copy, Debug)]
pub struct Instruction {
    /// Where it lies.
    pub address: u32,
    len: u32,
    kind: Kind,
    /// Its first operand, if that is a register.
    first: Option<usize>,
}

#[derive(Clone, Copy, Debug)]
enum Kind {
    /// Arithmetic, with its cycles on the M4.
    Data(u32),
    /// It sets only flags, or nothing.
    Test,
    Branch,
    Call,
    /// One load or store of so many bytes.
    Transfer(u32, Operand),
    /// Of so many registers.
    Multiple(u32, Operand),
}

/// base + (index << shift) + offset.
#[derive(Clone, Copy, Debug)]
struct Operand {
    base: usize,
    index: Option<usize>,
    shift: u32,
    offset: u32,
}

impl Instruction {
    /// Reads a line such as `0x000001a4:  f850 2023  ldr.w    r2, [r0, r3, lsl #2]`.
    pub fn parse(line: &str) -> Self {
        let mut columns = line.split("  ").map(str::trim).filter(|column| !column.is_empty());
        let address = columns.next().unwrap().trim_end_matches(':');
        let len = if columns.next().unwrap().len() > 4 { 4 } else { 2 };
        let text = columns.collect::<Vec<_>>().join(" ");
        let (mnemonic, operands) = text.split_once(' ').unwrap_or((&text, ""));
        let first = operands.split([',', '!']).next().and_then(register);
        Self { address: number(address), len, kind: Kind::of(mnemonic, operands), first }
    }

    /// Where the next one lies.
    pub fn end(&self) -> u32 {
        self.address + self.len
    }

    /// The address that it loads or stores, or that from which it counts.
    pub fn accessed(&self, registers: &[u32; 16]) -> Option<u32> {
        let (Kind::Transfer(_, operand) | Kind::Multiple(_, operand)) = self.kind else {
            return None;
        };
        let base =
            if operand.base == PC { (self.address + 4) & !3 } else { registers[operand.base] };
        let index = operand.index.map_or(0, |index| registers[index] << operand.shift);
        Some(base.wrapping_add(index).wrapping_add(operand.offset))
    }

    /// Without the address that it `accessed`, that is taken to be aligned.
    pub fn cycles(
        &self,
        core: Core,
        previous: Option<&Self>,
        has_branched: bool,
        accessed: Option<u32>,
    ) -> u32 {
        match core {
            Core::M0 => self.on_m0(has_branched),
            Core::M4 => self.on_m4(previous, accessed) + if has_branched { M4_REFILL } else { 0 },
            // The other cores have no model.
            _ => 0,
        }
    }

    fn on_m0(&self, has_branched: bool) -> u32 {
        match self.kind {
            Kind::Call => 4,
            Kind::Transfer(..) => 2,
            Kind::Multiple(count, _) => 1 + count + if has_branched { 3 } else { 0 },
            Kind::Data(_) | Kind::Test | Kind::Branch => 1 + if has_branched { 2 } else { 0 },
        }
    }

    /// Neighbouring loads and stores can overlap, which is not counted.
    fn on_m4(&self, previous: Option<&Self>, accessed: Option<u32>) -> u32 {
        let waits_for = |operand: Operand| {
            let result =
                previous.filter(|it| matches!(it.kind, Kind::Data(_))).and_then(|it| it.first);
            u32::from(result.is_some() && [Some(operand.base), operand.index].contains(&result))
        };
        match self.kind {
            Kind::Data(cycles) => cycles,
            Kind::Test | Kind::Branch | Kind::Call => 1,
            Kind::Multiple(count, operand) => 1 + count + waits_for(operand),
            Kind::Transfer(width, operand) => {
                let unaligned = match (width, accessed.unwrap_or(0) % width) {
                    (_, 0) => 0,
                    (4, 1 | 3) => 2,
                    _ => 1,
                };
                // A literal competes with the fetching of instructions.
                2 + unaligned + waits_for(operand) + u32::from(operand.base == PC)
            }
        }
    }
}

impl Kind {
    fn of(mnemonic: &str, operands: &str) -> Self {
        let is_any = |starts: &[&str]| starts.iter().any(|start| mnemonic.starts_with(start));
        let listed =
            || u32::try_from(operands.split_once('{').unwrap().1.split(',').count()).unwrap();
        match mnemonic {
            "bl" => Self::Call,
            _ if is_any(&["push", "pop"]) => Self::Multiple(listed(), Operand::parse("[sp]")),
            _ if is_any(&["ldm", "stm"]) => {
                let base = operands.split([',', '!']).next().unwrap();
                Self::Multiple(listed(), Operand::parse(&format!("[{base}]")))
            }
            _ if is_any(&["ldrd", "strd"]) => Self::Multiple(2, Operand::parse(operands)),
            _ if is_any(&["ldr", "str", "tbb", "tbh"]) => {
                Self::Transfer(width(mnemonic), Operand::parse(operands))
            }
            _ if is_any(&["mla", "mls"]) => Self::Data(2),
            _ if is_any(&["sdiv", "udiv"]) => Self::Data(12),
            _ if is_any(&["cmp", "cmn", "tst", "teq", "it", "nop"]) => Self::Test,
            _ if is_any(&["b", "cb"]) && !is_any(&["bic", "bf"]) => Self::Branch,
            _ => {
                assert!(!is_any(&["v", "."]), "the model has no {mnemonic}");
                Self::Data(1)
            }
        }
    }
}

/// The conditions `hi` and `hs` are not the width `h`.
fn width(mnemonic: &str) -> u32 {
    let suffix = mnemonic.split('.').next().unwrap().trim_start_matches("tb");
    let suffix = suffix.strip_prefix("ldr").or(suffix.strip_prefix("str")).unwrap_or(suffix);
    match suffix.trim_start_matches('s') {
        "hi" | "hs" => 4,
        rest if rest.starts_with('b') => 1,
        rest if rest.starts_with('h') => 2,
        _ => 4,
    }
}

impl Operand {
    fn parse(operands: &str) -> Self {
        let mut parts = operands.split(['[', ']']).nth(1).unwrap().split(", ");
        let base = parts.next().and_then(register).unwrap();
        let mut operand = Self { base, index: None, shift: 0, offset: 0 };
        for part in parts {
            if let Some(shift) = part.strip_prefix("lsl #") {
                operand.shift = number(shift);
            } else if let Some(offset) = part.strip_prefix('#') {
                operand.offset = number(offset);
            } else {
                operand.index = Some(register(part).unwrap());
            }
        }
        operand
    }
}

fn register(name: &str) -> Option<usize> {
    let alias = ["sb", "sl", "fp", "ip", "sp", "lr", "pc"].iter().position(|&alias| alias == name);
    alias.map(|place| 9 + place).or_else(|| name.strip_prefix('r')?.parse().ok())
}

fn number(text: &str) -> u32 {
    match (text.strip_prefix('-'), text.strip_prefix("0x")) {
        (Some(magnitude), _) => number(magnitude).wrapping_neg(),
        (_, Some(digits)) => u32::from_str_radix(digits, 16).unwrap(),
        _ => text.parse().unwrap(),
    }
}

#[cfg(test)]
mod tests {
    use super::{Core, Instruction};

    fn parse(text: &str) -> Instruction {
        Instruction::parse(&format!("0x00000100:  4608       {text}"))
    }

    #[test]
    fn instructions_take_the_manuals_cycles() {
        for (text, has_branched, on_each) in [
            ("muls     r0, r1, r0", false, [1, 1]),
            ("bics     r0, r1", false, [1, 1]),
            ("ldr      r0, [r1, #4]", false, [2, 2]),
            ("ldr      r0, [pc, #0x10]", false, [2, 3]),
            ("stm      r0!, {r1, r2, r3}", false, [4, 4]),
            ("bne      #0x80", false, [1, 1]),
            ("bls      #0x80", true, [3, 4]),
            ("bl       #0x80", true, [4, 4]),
            ("bx       lr", true, [3, 4]),
            ("pop      {r4, pc}", true, [6, 6]),
        ] {
            let cycles =
                [Core::M0, Core::M4].map(|core| parse(text).cycles(core, None, has_branched, None));
            assert_eq!(cycles, on_each, "{text}");
        }
    }

    #[test]
    fn the_m4_waits_for_a_new_or_unaligned_address() {
        let (load, mut registers) = (parse("ldr.w    r0, [ip, r2, lsl #1]"), [0; 16]);
        (registers[12], registers[2]) = (0x2000_0001, 4);
        assert_eq!(load.accessed(&registers), Some(0x2000_0009));
        assert_eq!(
            [8, 9, 10].map(|address| load.cycles(Core::M4, None, false, Some(address))),
            [2, 4, 3]
        );
        let after = |text| load.cycles(Core::M4, Some(&parse(text)), false, None);
        assert_eq!(
            [after("adds     r2, #1"), after("adds     r3, #1"), after("cmp      r2, #1")],
            [3, 2, 2]
        );
        assert_eq!(parse("mls      r0, r1, r2, r3").cycles(Core::M4, None, false, None), 2);
    }
}
