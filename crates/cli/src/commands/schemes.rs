use byname::SchemeInfo;

use crate::{failure::Result, output, report::Report};

/// List the encryption and signature schemes, with their sizes and estimated strength
#[derive(clap::Args)]
#[command(after_help = "\
Example:
  byname schemes --json")]
pub struct Schemes {
    /// Print JSON
    #[arg(long)]
    json: bool,
}

impl Schemes {
    pub fn run(&self) -> Result<()> {
        let (encryption, signature) = (byname::encryption_schemes(), byname::signature_schemes());
        if self.json {
            let report = Report::default()
                .list("encryption", encryption.map(facts))
                .list("signature", signature.map(facts));
            return output::print(report.to_json());
        }
        output::print(table(["ENCRYPTION", "ENCAPSULATION"], encryption))?;
        output::print(table(["SIGNATURE", "SIGNATURE"], signature))?;
        output::print(
            "Strength is an estimate, against classical attacks. Sizes are in bytes.\n\
             A tso-* signature can carry the start of its message: see sign --embed.",
        )
    }
}

fn facts(scheme: SchemeInfo) -> Report {
    Report::default()
        .text("name", scheme.name)
        .json("default", scheme.default)
        .json("security_bits", scheme.security_bits)
        .json("post_quantum", scheme.post_quantum)
        .json("weak", scheme.weak)
        .json("public_key_bytes", scheme.public_key_len)
        .json("identity_key_bytes", scheme.identity_key_len)
        .json("output_bytes", scheme.output_len)
        .json("recoverable_bytes", scheme.recoverable_len)
}

fn table([kind, output]: [&str; 2], schemes: impl Iterator<Item = SchemeInfo>) -> String {
    let line = |[name, bits, quantum, public, key, output]: [&str; 6]| {
        format!("{name:<28}{bits:>9}{quantum:>14}{public:>12}{key:>14}{output:>15}\n")
    };
    let rows = schemes.map(|scheme| {
        let mark = match scheme {
            SchemeInfo { default: true, .. } => " (default)",
            SchemeInfo { weak: true, .. } => " (weak)",
            _ => "",
        };
        line([
            &format!("{}{mark}", scheme.name),
            &format!("{} bits", scheme.security_bits),
            if scheme.post_quantum { "yes" } else { "no" },
            &scheme.public_key_len.to_string(),
            &scheme.identity_key_len.to_string(),
            &scheme.output_len.to_string(),
        ])
    });
    let heading = line([kind, "STRENGTH", "POST-QUANTUM", "PUBLIC KEY", "IDENTITY KEY", output]);
    [heading].into_iter().chain(rows).collect()
}
