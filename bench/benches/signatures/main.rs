//! Every signature scheme beside RSA, ECDSA, Ed25519 and the `ibs` crate: the table, the plot and the
//! targets.

mod crate_peers;
mod ecdsa;
mod hybrid;
mod openssl_peers;
mod ours;
mod plot;
mod subject;

use std::path::Path;

use byname_bench::{Target::AtMost, blst_pairing, judge, mean_of, show_each};
use subject::{Row, Subject, measure};

const SIGNER: &str = "kim@example.org";

/// Those that a target compares take their turns one after the other.
fn subjects() -> Vec<Subject> {
    let mut subjects = vec![
        crate_peers::ed25519(),
        ours::scheme("vbnn-ristretto255"),
        crate_peers::ibs_as_bytes(),
        crate_peers::ibs_as_objects(),
        openssl_peers::ed25519(),
        ours::scheme("vbnn-p256"),
        crate_peers::ecdsa_p256(),
        openssl_peers::ecdsa(256),
        ours::scheme("vbnn-p384"),
        crate_peers::ecdsa_p384(),
        openssl_peers::ecdsa(384),
        ours::scheme("vbnn-curve1174"),
        ecdsa::curve1174(),
        ours::scheme("vbnn-curve383187"),
        ecdsa::curve383187(),
        ours::scheme("vbnn-ss1536"),
        ecdsa::ss1536(),
    ];
    let strengths =
        [(768, None), (1024, Some(80)), (1536, None), (2048, Some(112)), (3072, Some(128))];
    for (bits, security_bits) in strengths {
        subjects.push(match security_bits {
            Some(_) => ours::scheme(&format!("shamir-{bits}")),
            None => ours::unlisted_shamir(bits as usize),
        });
        subjects.push(openssl_peers::rsa(bits, security_bits));
    }
    subjects.push(crate_peers::rsa_3072());
    let on_pairings = |name: &&str| name.starts_with("hess-") || *name == "tso-ss1536";
    let names = byname::signature_schemes().map(|info| info.name).filter(on_pairings);
    subjects.extend(names.chain(["tso-bls12381"]).map(ours::scheme));
    subjects
}

fn print_table(rows: &[Row]) {
    fn cell(value: Option<impl ToString>) -> String {
        value.map_or_else(String::new, |value| value.to_string())
    }
    let microseconds = |seconds: f64| format!("{:.0}", seconds * 1e6);

    println!("\n| Scheme | Bits | Bytes | On the wire | Sign, µs | Verify, µs | Prepared, µs |");
    println!("|{}", " --- |".repeat(7));
    for row in rows {
        let cells = [
            row.name.clone(),
            cell(row.security_bits),
            row.signature_len.to_string(),
            cell(row.introduction_len.map(|len| len + row.signature_len)),
            microseconds(row.sign),
            microseconds(row.verify),
            cell(row.verify_prepared.map(microseconds)),
        ];
        println!("| {} |", cells.join(" | "));
    }
}

fn judge_all(rows: &[Row], pairing: f64) {
    let row = |name: &str| rows.iter().find(|row| row.name == name).unwrap();
    let compare = |ours: &str, peer: &str, [sign, verify]: [f64; 2]| {
        println!("\n{ours}, in the time of {peer}");
        judge("sign", row(ours).sign / row(peer).sign, AtMost(sign));
        judge("verify", row(ours).verify / row(peer).verify, AtMost(verify));
    };

    compare("vbnn-ristretto255", "Ed25519, ed25519-dalek", [1.2, 1.5]);
    compare("vbnn-ristretto255", "ibs, as bytes", [1.0, 1.0]);
    compare("vbnn-ristretto255", "ibs, as objects", [1.0, 1.0]);
    for (ours, ecdsa) in [
        ("vbnn-p256", "ECDSA P-256, p256"),
        ("vbnn-p384", "ECDSA P-384, p384"),
        ("vbnn-curve1174", "ECDSA Curve1174, Byname's arithmetic"),
        ("vbnn-curve383187", "ECDSA Curve383187, Byname's arithmetic"),
        ("vbnn-ss1536", "ECDSA ss1536, Byname's arithmetic"),
    ] {
        compare(ours, ecdsa, [1.1, 1.4]);
        let prepared = row(ours).verify_prepared.unwrap();
        judge("verify for a prepared signer", prepared / row(ecdsa).verify, AtMost(1.1));
    }

    println!("\ntso-bls12381, in pairings");
    show_each(["blst pairing"], [pairing]);
    judge("sign", row("tso-bls12381").sign / pairing, AtMost(0.8));
    judge("verify", row("tso-bls12381").verify / pairing, AtMost(2.0));

    println!("\nshamir-3072, in the time of OpenSSL's RSA-3072 signing");
    let (shamir, rsa) = (row("shamir-3072"), row("RSA-3072, OpenSSL"));
    judge("sign", shamir.sign / rsa.sign, AtMost(1.0));
    judge("verify", shamir.verify / rsa.sign, AtMost(1.0));
}

fn main() {
    hybrid::compare();
    if std::env::args().any(|word| word == "hybrid") {
        return;
    }
    let (rows, pairing) = measure(subjects(), mean_of(4, blst_pairing()));
    println!("\n{}", openssl::version::version());
    print_table(&rows);
    judge_all(&rows, pairing);

    let path = Path::new(env!("CARGO_TARGET_TMPDIR")).join("signatures.svg");
    plot::draw(&rows, &path);
    println!("\nThe plot for docs/ is in {}", path.display());
}
