//! What the configuration decides about a request. A reload replaces all of it at once.

use std::{net::IpAddr, sync::Arc};

use byname_client::ServerUrl;

use crate::{
    Clock, Config, Result, mail::Mailer, metrics::Metrics, oidc::Providers, policy::Policy,
    rate_limit::RateLimit, store::Digest,
};

pub struct Rules {
    /// The URLs to which this server's logins are bound. They never come from a request.
    pub own_urls: Vec<ServerUrl>,
    pub providers: Providers,
    pub policy: Policy,
    pub mailer: Option<Mailer>,
    pub client_limit: RateLimit<IpAddr>,
    pub requester_limit: RateLimit<Digest>,
    /// Limits the audited refusals of all unknown callers together.
    pub unknown_limit: RateLimit<()>,
    pub mail_limits: (RateLimit<IpAddr>, RateLimit<Digest>, RateLimit<()>),
}

impl Rules {
    pub fn new(
        config: Config,
        own_urls: Vec<ServerUrl>,
        earlier: &Providers,
        metrics: &Metrics,
        clock: &Arc<dyn Clock>,
    ) -> Result<Self> {
        let Config { providers, allow, recover, admin, renew, mail, limits, .. } = config;
        Ok(Self {
            own_urls,
            mailer: mail.as_ref().map(Mailer::new).transpose()?,
            providers: earlier.replaced_by(providers, metrics, clock),
            policy: Policy::new(allow, recover, admin, renew),
            client_limit: RateLimit::per_minute(
                limits.client_per_minute,
                "requests from this address",
                clock,
            ),
            requester_limit: RateLimit::per_minute(
                limits.identity_per_minute,
                "requests from this identity",
                clock,
            ),
            unknown_limit: RateLimit::per_minute(
                limits.audited_strangers_per_minute,
                "refusals",
                clock,
            ),
            mail_limits: (
                RateLimit::per_hour(
                    limits.mails_per_client_per_hour,
                    "codes for this network address",
                    clock,
                ),
                RateLimit::per_hour(
                    limits.mails_per_address_per_hour,
                    "codes for this email address",
                    clock,
                ),
                RateLimit::per_hour(limits.mails_per_hour, "codes from this server", clock),
            ),
        })
    }

    pub fn forget_idle_clients(&self) {
        self.client_limit.forget_idle();
        self.requester_limit.forget_idle();
        self.mail_limits.0.forget_idle();
        self.mail_limits.1.forget_idle();
    }
}
