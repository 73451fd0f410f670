//! What an operator asks for and gets, which is also the JSON of `/v1/admin`. `/openapi.json` describes each field.

#![allow(missing_docs)]

use byname_client::protocol::{Time, Use};
use serde::{Deserialize, Serialize};
use zeroize::Zeroizing;

use crate::store::{AuditRecord, Invitation};

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub enum Action {
    Invite(Invite),
    ListInvitations {},
    Cancel {
        code: Zeroizing<String>,
    },
    Revoke {
        ids: Vec<String>,
        since: Option<Time>,
    },
    Restore {
        ids: Vec<String>,
    },
    Reissue {
        ids: Vec<String>,
        since: Option<Time>,
        #[serde(default)]
        new_owner: bool,
        #[serde(default)]
        restore: bool,
    },
    ListRevocations {},
    Audit {
        id: Option<String>,
        since: Option<Time>,
        #[serde(default)]
        position: i64,
    },
}

impl Action {
    pub(crate) fn name(&self) -> &'static str {
        match self {
            Self::Invite(_) => "invite",
            Self::ListInvitations {} => "list_invitations",
            Self::Cancel { .. } => "cancel",
            Self::Revoke { .. } => "revoke",
            Self::Restore { .. } => "restore",
            Self::Reissue { .. } => "reissue",
            Self::ListRevocations {} => "list_revocations",
            Self::Audit { .. } => "audit",
        }
    }

    /// Whether it showed something, and left no other record. The audit's last pages may hold only such
    /// records, and noting those too would never end.
    pub(crate) fn has_only_looked(&self, outcome: &Outcome) -> bool {
        match self {
            Self::Invite(_) | Self::Cancel { .. } => false,
            Self::Audit { position, .. } => {
                *position <= 0 || outcome.records.iter().any(|it| it.event != "inspected")
            }
            _ => outcome.ids.iter().all(|it| !it.changed),
        }
    }

    pub(crate) fn authority(&self) -> Option<&str> {
        if let Self::Invite(invite) = self { invite.fingerprint.as_deref() } else { None }
    }
}

#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Invite {
    pub identities: Vec<String>,
    #[serde(rename = "use")]
    pub key_use: Use,
    pub expires_at: Time,
    pub valid_seconds: Option<u32>,
    pub fingerprint: Option<String>,
    #[serde(default)]
    pub send: bool,
}

/// Each action fills the fields that apply to it.
#[derive(Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub codes: Vec<Zeroizing<String>>,
    pub unsent: Vec<Unsent>,
    pub invitations: Vec<OpenInvitation>,
    pub ids: Vec<IdState>,
    pub as_of: Option<Time>,
    pub records: Vec<AuditRecord>,
    pub position: Option<i64>,
}

#[derive(Serialize, Deserialize)]
pub struct Unsent {
    pub identity: String,
    pub cause: String,
}

#[derive(Serialize, Deserialize)]
pub struct OpenInvitation {
    pub identity: String,
    #[serde(rename = "use")]
    pub key_use: Use,
    pub enrolled: bool,
    pub works_until: Option<Time>,
    pub valid_seconds: Option<u32>,
    pub fingerprint: String,
    pub subject: String,
}

impl From<Invitation> for OpenInvitation {
    fn from(invitation: Invitation) -> Self {
        Self {
            identity: invitation.identity.as_str().into(),
            key_use: Use(invitation.key_use),
            enrolled: invitation.spent.is_some(),
            works_until: invitation.works_until().map(Time),
            valid_seconds: invitation.span,
            fingerprint: invitation.fingerprint,
            subject: invitation.digest.prefix().into(),
        }
    }
}

#[derive(Default, Serialize, Deserialize)]
pub struct IdState {
    pub id: String,
    pub changed: bool,
    pub generation: u16,
    pub revoked_at: Option<Time>,
    pub known: bool,
    pub nearest: Option<String>,
}
