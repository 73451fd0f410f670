//! The browser app, if it was built before the server was.

use axum::{
    http::{
        HeaderMap,
        header::{
            ACCEPT_ENCODING, CACHE_CONTROL, CONTENT_ENCODING, CONTENT_SECURITY_POLICY,
            CONTENT_TYPE, VARY,
        },
    },
    response::{IntoResponse, Response},
};
use include_dir::{Dir, include_dir};

static BUILT: Dir<'_> = include_dir!("$CARGO_MANIFEST_DIR/../../web/dist");

const PAGE: &str = "index.html";
const TYPES: [(&str, &str); 7] = [
    (".html", "text/html; charset=utf-8"),
    (".js", "text/javascript"),
    (".css", "text/css"),
    (".svg", "image/svg+xml"),
    (".png", "image/png"),
    (".webmanifest", "application/manifest+json"),
    (".txt", "text/plain; charset=utf-8"),
];
/// The content security policy is written in the page, so it also applies on other web servers.
const POLICY_START: &str = "default-src ";
const CONNECT: &str = "connect-src 'self'";

const GREETING: &str = "This is a Byname key server. Get your key with `byname fetch --server`.\n";
const HOW_TO_ADD: &str = "This server was built without the browser app. To add the app, run \
    `make web` in Byname's source folder, then build or install Byname again.\n";

/// The browser app's files.
pub struct WebApp<'a> {
    /// None on a share's server, because users would have to trust its page with their whole key.
    files: Option<&'a Dir<'a>>,
}

impl WebApp<'_> {
    pub fn built_in(serves_a_share: bool) -> Self {
        Self { files: (!serves_a_share).then_some(&BUILT) }
    }

    fn page(&self) -> Option<&str> {
        self.files?.get_file(PAGE)?.contents_utf8()
    }

    /// The page at `/`. Only the page may reach the providers. The worker, which has the keys, may not.
    pub fn home(&self, login_origins: &[String]) -> Response {
        let Some(page) = self.page() else {
            let more = if self.files.is_none() { "" } else { HOW_TO_ADD };
            return [GREETING, more].concat().into_response();
        };
        let is_plain = |origin: &&String| {
            origin.chars().all(|c| c.is_ascii_alphanumeric() || ":/.-".contains(c))
        };
        let origins = login_origins.iter().filter(is_plain);
        let connect = origins.fold(CONNECT.to_owned(), |all, origin| all + " " + origin);
        let page = page.replacen(CONNECT, &connect, 1);
        ([(CONTENT_TYPE, TYPES[0].1)], [(CONTENT_SECURITY_POLICY, policy_of(&page))], page)
            .into_response()
    }

    pub(crate) fn file(&self, name: &str, request: &HeaderMap) -> Option<Response> {
        let (files, policy) = (self.files?, policy_of(self.page()?));
        let (_, content_type) = TYPES.into_iter().find(|(end, _)| name.ends_with(end))?;
        let gzipped = files.get_file(format!("{name}.gz")).filter(|_| accepts_gzip(request));
        let file = gzipped.or_else(|| files.get_file(name))?;
        // A chunk's name has its hash.
        let lifetime = name.starts_with("chunks/").then_some("max-age=31536000, immutable");
        let headers = (
            [(CONTENT_TYPE, content_type), (VARY, "accept-encoding")],
            [(CONTENT_SECURITY_POLICY, policy)],
            gzipped.map(|_| [(CONTENT_ENCODING, "gzip")]),
            lifetime.map(|it| [(CACHE_CONTROL, it)]),
        );
        Some((headers, file.contents().to_vec()).into_response())
    }
}

/// A worker takes its policy only from a header, and only a header can forbid framing.
fn policy_of(page: &str) -> String {
    let own = page.split('"').find(|text| text.starts_with(POLICY_START));
    format!("{}; frame-ancestors 'none'", own.unwrap_or("default-src 'none'"))
}

fn accepts_gzip(request: &HeaderMap) -> bool {
    let accepted = request.get(ACCEPT_ENCODING).and_then(|value| value.to_str().ok());
    accepted.unwrap_or_default().split(',').any(|item| {
        let (name, weight) = item.split_once(';').unwrap_or((item, ""));
        name.trim() == "gzip" && weight.trim().trim_start_matches("q=").parse() != Ok(0.0_f32)
    })
}

#[cfg(test)]
mod tests {
    use axum::body::to_bytes;
    use include_dir::{DirEntry, File};

    use super::*;

    async fn home_of(entries: &[DirEntry<'_>], origins: &[String]) -> String {
        let home = WebApp { files: Some(&Dir::new("", entries)) }.home(origins);
        String::from_utf8(to_bytes(home.into_body(), 1000).await.unwrap().into()).unwrap()
    }

    #[tokio::test]
    async fn without_the_app_it_says_how_to_add_it() {
        assert!(home_of(&[], &[]).await.contains("run `make web`"));
    }

    #[tokio::test]
    async fn a_provider_adds_nothing_but_an_origin_to_the_page() {
        let page = [DirEntry::File(File::new(PAGE, b"connect-src 'self';"))];
        let origins = ["https://a.example:8", "https://b\"><p", "https://*", "https://c;x"];
        let home = home_of(&page, &origins.map(Into::into)).await;
        assert_eq!(home, "connect-src 'self' https://a.example:8;");
    }
}
