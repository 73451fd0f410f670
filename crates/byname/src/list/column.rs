//! Choosing the column of the identities, by its heading and its content.

use alloc::{vec, vec::Vec};
use core::ops::ControlFlow;

use csv::StringRecord;

use super::{
    cell::{Shape, trimmed},
    header::{Header, is_id_heading, is_mail_heading},
    table::for_each_record,
};
use crate::Result;

/// A column qualifies by a heading such as `id`, or by addresses, which its cells have or its heading promises.
/// One that does both comes first. Any that qualify equally must agree in every row.
///
/// Also returns whether the column must hold addresses. `taken` are in use for something else.
pub(super) fn choose(text: &str, header: &Header, taken: &[usize]) -> Result<(usize, bool)> {
    let width = header.cells.len();
    // For each column: how many cells are filled, and how many are addresses.
    let mut counts = vec![(0_usize, 0_usize); width];
    each_row(text, header, |record| {
        for ((filled, addresses), cell) in counts.iter_mut().zip(record.iter().map(trimmed)) {
            *filled += usize::from(!cell.is_empty());
            *addresses += usize::from(Shape::of(cell).is_certain());
        }
    });
    let is_named = |column| is_id_heading(header.heading(column));
    let score = |column: usize| {
        let (filled, addresses) = counts[column];
        let has_addresses = addresses > 0 && 2 * addresses >= filled;
        usize::from(is_named(column))
            + usize::from(has_addresses || is_mail_heading(header.heading(column)))
    };
    let free = (0..width).filter(|it| !taken.contains(it));
    let best = free.clone().map(score).max().unwrap_or_default();
    let rivals: Vec<_> = free.filter(|&it| best > 0 && score(it) == best).collect();
    let [first, others @ ..] = &rivals[..] else {
        return Err(error!(
            ColumnNeeded,
            "no column has addresses or is called id; the columns are {}",
            header.describe(0..width)
        ));
    };

    // A limit, because each row is compared in every one of them.
    let mut all_agree = others.len() < 20;
    if !others.is_empty() {
        each_row(text, header, |record| {
            let cell = |column| record.get(column).map_or("", trimmed);
            let is_same = |&other: &usize| match Shape::of(cell(*first)) {
                Shape::Address => cell(other).eq_ignore_ascii_case(cell(*first)),
                _ => cell(other) == cell(*first),
            };
            all_agree = all_agree && others.iter().all(is_same);
        });
    }
    ensure!(
        all_agree,
        ColumnNeeded,
        "the identities could be in any of the columns {}",
        header.describe(rivals.iter().copied())
    );
    Ok((*first, !is_named(*first)))
}

/// Faults are left to the reading that follows.
fn each_row(text: &str, header: &Header, mut take: impl FnMut(&StringRecord)) {
    _ = for_each_record(text, header, &mut |_, record| {
        if let Ok((raw, record)) = record
            && !header.is_no_row(raw, record)
        {
            take(record);
        }
        ControlFlow::Continue(())
    });
}
