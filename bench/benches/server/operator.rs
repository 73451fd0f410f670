//! The operator's commands, on a large store.

use std::{thread, time::Instant};

use byname_bench::{Target::AtMost, judge, mean_of, show, side_by_side};

use crate::{load::Latencies, site::Site};

/// Invites a million, while `fetch` is called again and again. Gives the codes.
pub fn invite_a_million(
    site: &Site,
    name: impl Fn(usize) -> String + Send,
    mut fetch: impl FnMut(&mut Latencies),
) -> Vec<String> {
    let (start, mut seen) = (Instant::now(), Latencies::default());
    let codes = thread::scope(|scope| {
        let inviting = scope.spawn(|| site.invite((0..1_000_000).map(name)));
        while !inviting.is_finished() {
            fetch(&mut seen);
            thread::sleep(std::time::Duration::from_millis(20));
        }
        inviting.join().unwrap()
    });
    println!("\nA batch of a million invitations, beside 50 logins a second at most");
    show("the batch", start.elapsed().as_secs_f64(), "s");
    judge("a login's 99th percentile, ms", seen.percentile_ms(99), AtMost(100.0));
    show("the slowest login", seen.percentile_ms(100), "ms");
    codes
}

pub fn search_audit(site: &Site, id: &str) {
    println!("\nThe audit log, with over a million rows");
    for (flag, condition) in [
        (format!("--id {id}"), format!("identity LIKE '%\"{id}\"%'")),
        ("--since 2999-01-01".into(), "recorded_at >= 32472144000".into()),
    ] {
        let arguments = format!("audit -a authority.pub {flag}");
        let query = format!("SELECT * FROM audit NOT INDEXED WHERE {condition}");
        let (command, scan) =
            (|| site.output_of(&arguments).lines().count(), || site.sql(&query).lines().count());
        assert_eq!(command(), scan());
        let [command, scan] = side_by_side(5, [&mut mean_of(1, command), &mut mean_of(1, scan)]);
        show(&format!("audit {flag}"), 1e3 * command, "ms");
        judge("times a plain scan by sqlite3", command / scan, AtMost(2.0));
    }
}
