//! Tells the kinds of 32-bit Arm apart, which stable Rust's `cfg` cannot, and chooses back ends.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    println!(r#"cargo::rustc-check-cfg=cfg(long_multiply, values("fixed", "missing"))"#);
    let variable = |name| std::env::var(name).unwrap_or_default();
    let (target, width) = (variable("TARGET"), variable("CARGO_CFG_TARGET_POINTER_WIDTH"));
    let [portable, unsaturated] =
        ["CARGO_FEATURE_FORCE_PORTABLE", "CARGO_FEATURE_FORCE_UNSATURATED"]
            .map(|it| variable(it) == "1");
    let is_any = |families: &[&str]| families.iter().any(|family| target.starts_with(family));
    for (name, holds) in [
        // Armv8-M has that instruction only with an extension.
        ("umaal", is_any(&["thumbv7em", "thumbv7neon", "armv7"])),
        ("saturated_p256", is_any(&["thumb", "armv7", "riscv32"]) || portable),
        ("narrow_bls", width != "64" || portable || unsaturated),
        ("unsaturated_bls", is_any(&["wasm32"]) || unsaturated),
    ] {
        println!("cargo::rustc-check-cfg=cfg({name})");
        if holds {
            println!("cargo::rustc-cfg={name}");
        }
    }
    if is_any(&["thumbv7em", "thumbv8m.main", "thumbv7neon", "armv7"]) {
        println!(r#"cargo::rustc-cfg=long_multiply="fixed""#);
    } else if is_any(&["thumbv6m", "thumbv8m.base"]) {
        println!(r#"cargo::rustc-cfg=long_multiply="missing""#);
    } else if is_any(&["thumbv7m"]) {
        println!(
            "cargo::error=Cortex-M3's long multiplication ends early for small operands, which \
             would reveal secrets. Build for thumbv6m-none-eabi, whose code it also runs."
        );
    }
}
