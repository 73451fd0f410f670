//! Noticing that one key is renewed by two holders.

use std::cmp::Ordering;

use byname::Identity;
use sqlx::AnyConnection;

use super::{AuditRecord, Digest, seconds};
use crate::Result;

/// Notes the renewal of `signer`'s key, and gives the sign of a clone if there is one. Only the first renewal of
/// a name's latest key is kept. Nothing is refused, because the first holder may be the thief.
pub(super) async fn note_renewal(
    connection: &mut AnyConnection,
    signer: &Identity,
    transport_key: &Digest,
    record: &AuditRecord,
) -> Result<Option<&'static str>> {
    let name = signer.without_attribute("epoch")?;
    let digest =
        Digest::of("renewal", &[record.fingerprint.as_bytes(), name.as_str().as_bytes()]).0;
    let query =
        sqlx::query_as("SELECT identity, claim FROM spent WHERE digest = $1").bind(&*digest);
    let first: Option<(String, String)> = query.fetch_optional(&mut *connection).await?;
    if let Some((latest, claim)) = first {
        let start = |it: &Identity| it.epoch().map(byname::Epoch::first_second);
        match start(signer).cmp(&start(&latest.parse()?)) {
            Ordering::Less => return Ok(Some("a later key of this name was already renewed")),
            Ordering::Equal => {
                return Ok((claim != transport_key.0)
                    .then_some("this key was already renewed with another transport key"));
            }
            Ordering::Greater => {}
        }
    }
    let query = sqlx::query(
        "INSERT INTO spent VALUES ($1, 'renewal', $2, $3, $4) ON CONFLICT (digest) \
         DO UPDATE SET claim = excluded.claim, identity = excluded.identity, spent_at = excluded.spent_at",
    );
    let query =
        query.bind(digest).bind(&*transport_key.0).bind(signer.as_str()).bind(seconds(record.time));
    Ok(query.execute(connection).await.map(|_| None)?)
}
