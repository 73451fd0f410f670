//! PARI/GP, in one process that stays warm.

use std::{
    io::{BufRead, BufReader, Write},
    process::{Child, ChildStdout, Command, Stdio},
    time::Instant,
};

use byname_math::type1::{Curve, Point};

pub struct Pari {
    process: Child,
    output: BufReader<ChildStdout>,
}

impl Pari {
    /// Defines `pair()` as e′(A, B), with the power p − 1 by Frobenius, and `multiply()` as k·A.
    pub fn new(curve: &Curve, a: &Point, b: &Point, k: &[u8]) -> Self {
        let mut gp = Command::new("gp");
        let gp = gp.args(["-q", "-f", "-s", "256M"]).stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = gp.spawn().expect("PARI/GP is missing; `make bench` installs it");
        let mut pari = Self { output: BufReader::new(process.stdout.take().unwrap()), process };

        let [[ax, ay], [bx, by]] = [a, b].map(|point| curve.coordinates(point).map(hex::encode));
        let [p, q, k] = [&curve.field().modulus()[..], &curve.order(), k].map(hex::encode);
        pari.ask(&format!(
            "p = 0x{p}; q = 0x{q}; k = 0x{k}; A = [0x{ax}, 0x{ay}]; E = ellinit([0, 1], p);
             i = ffgen(Mod(1, p) * (x^2 + 1)); E2 = ellinit([0, 1], i); A2 = A * i^0;
             B2 = [(p - 1) / 2 * (1 + lift(Mod(3, p)^((p + 1) / 4)) * i) * 0x{bx}, 0x{by} * i^0];
             pair() = my(t = elltatepairing(E2, A2, B2, q)); ((lift(trace(t)) - t) / t)^((p + 1) / q);
             multiply() = ellmul(E, A, k);
             print(0)"
        ));
        pari
    }

    pub fn ask(&mut self, script: &str) -> String {
        writeln!(self.process.stdin.as_mut().unwrap(), "{script}").unwrap();
        let mut line = String::new();
        self.output.read_line(&mut line).unwrap();
        line.trim().into()
    }

    /// The mean seconds of a call. The pipe's round trip is shared among them all.
    pub fn time(&mut self, calls: u32, function: &str) -> f64 {
        let start = Instant::now();
        self.ask(&format!("for(j = 1, {calls}, {function}()); print(0)"));
        start.elapsed().as_secs_f64() / f64::from(calls)
    }
}

impl Drop for Pari {
    fn drop(&mut self) {
        // Waiting closes its input, which ends it.
        _ = self.process.wait();
    }
}
