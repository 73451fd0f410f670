//! Logins by e-mail. Only digests of the client's secret and of the code are kept.

use byname::Timestamp;
use byname_client::{MailCode, MailSession};

use super::{Digest, Store, seconds, timestamp};
use crate::Result;

const CODE_SECONDS: i64 = 15 * 60;
const SESSION_SECONDS: i64 = 30 * 60;
const MAX_TRIES: i64 = 5;

impl Store {
    /// Gives whether the session is new.
    pub(crate) async fn begin_mail_login(
        &self,
        session: &MailSession,
        id: &str,
        code: &MailCode,
        now: Timestamp,
    ) -> Result<bool> {
        let query = sqlx::query(
            "INSERT INTO mail_logins VALUES ($1, $2, $3, 0, 0, $4, $5) ON CONFLICT DO NOTHING",
        );
        let query = query.bind(digest(session, "")).bind(id).bind(digest(session, code.text()));
        Ok(query
            .bind(seconds(now))
            .bind(seconds(now) + CODE_SECONDS)
            .execute(&self.pool)
            .await?
            .rows_affected()
            == 1)
    }

    /// Gives whether the code is right, or nothing if the login takes no more tries.
    pub(crate) async fn confirm_mail_login(
        &self,
        session: &MailSession,
        code: &str,
        now: Timestamp,
    ) -> Result<Option<bool>> {
        // One statement, so that no two requests share a try.
        const SQL: &str = "UPDATE mail_logins SET tries = tries + 1,
                is_confirmed = CASE WHEN code = $2 THEN 1 ELSE 0 END,
                expires_at = CASE WHEN code = $2 THEN $4 ELSE expires_at END
            WHERE digest = $1 AND is_confirmed = 0 AND expires_at >= $3 AND tries < $5";
        let query = sqlx::query(SQL)
            .bind(digest(session, ""))
            .bind(digest(session, code))
            .bind(seconds(now));
        let tried =
            query.bind(seconds(now) + SESSION_SECONDS).bind(MAX_TRIES).execute(&self.pool).await?;
        // This also holds for a request that is repeated because its reply was lost.
        let is_confirmed = self.mail_login(session, now).await?.is_some();
        Ok((is_confirmed || tried.rows_affected() == 1).then_some(is_confirmed))
    }

    /// The address of a confirmed session, and when its code was asked for.
    pub(crate) async fn mail_login(
        &self,
        session: &MailSession,
        now: Timestamp,
    ) -> Result<Option<(String, Timestamp)>> {
        let sql = "SELECT id, asked_at FROM mail_logins WHERE digest = $1 AND is_confirmed = 1 AND expires_at >= $2";
        let found = sqlx::query_as(sql)
            .bind(digest(session, ""))
            .bind(seconds(now))
            .fetch_optional(&self.pool)
            .await?;
        found.map(|(id, asked_at)| Ok((id, timestamp(asked_at)?))).transpose()
    }

    pub(crate) async fn forget_old_mail_logins(&self, now: Timestamp) -> Result<()> {
        sqlx::query("DELETE FROM mail_logins WHERE expires_at < $1")
            .bind(seconds(now))
            .execute(&self.pool)
            .await?;
        Ok(())
    }
}

/// The session's secret salts a code, which is short enough to be searched for.
fn digest(session: &MailSession, code: &str) -> String {
    Digest::of("mail-login", &[session.text().as_bytes(), code.as_bytes()]).0
}
