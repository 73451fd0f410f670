//! The page at `/`.

use axum::body::to_bytes;
use byname_server::WebApp;
use include_dir::{Dir, DirEntry, File};

async fn home_of(entries: &[DirEntry<'_>], origins: &[String]) -> String {
    let home = WebApp::new(&Dir::new("", entries)).home(origins);
    String::from_utf8(to_bytes(home.into_body(), 1000).await.unwrap().into()).unwrap()
}

#[tokio::test]
async fn without_the_app_it_says_how_to_add_it() {
    assert!(home_of(&[], &[]).await.contains("run `make web`"));
}

#[tokio::test]
async fn a_provider_adds_nothing_but_an_origin_to_the_page() {
    let page = [DirEntry::File(File::new("index.html", b"connect-src 'self';"))];
    let origins = ["https://a.example:8", "https://b\"><p", "https://*", "https://c;x"];
    let home = home_of(&page, &origins.map(Into::into)).await;
    assert_eq!(home, "connect-src 'self' https://a.example:8;");
}
