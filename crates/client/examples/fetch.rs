//! Opens an encrypted file with a key from a key server, and prints its content.
//!
//! ```sh
//! cargo run -p byname-client --example fetch -- https://keys.example.org authority.pub code note.age
//! ```

use std::{env, error::Error, fs, io, path::Path, process::ExitCode};

use byname::{PublicParams, file::FileReader};
use byname_client::{Client, Credential, Folder, RequestedKey, http::Http};

#[tokio::main(flavor = "current_thread")]
async fn main() -> ExitCode {
    let Err(error) = open_file().await else { return ExitCode::SUCCESS };
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

fn read(path: &str) -> Result<String, String> {
    fs::read_to_string(path).map_err(|error| format!("{path}: {error}"))
}

async fn open_file() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<String> = env::args().skip(1).collect();
    let [server, authority, credential, file_path] = &arguments[..] else {
        return Err(
            "give a server's URL, authority.pub, a credential's file and an encrypted file".into(),
        );
    };
    let params = PublicParams::parse(read(authority)?)?;
    let credential = Credential::parse(&read(credential)?)?;
    let file = FileReader::new(fs::File::open(file_path)?)?;

    let host = Folder(Path::new(file_path).with_extension("state"));
    let mut client =
        Client::new(Http::default(), host, [(server.parse()?, credential)], &[params])?;
    // This also finds the authorities that the given one has replaced.
    client.discover().await?;
    let key = client.fetch_for_file(file.header(), &RequestedKey::default()).await?;
    eprintln!("fetched the key of {}", key.identity());

    let file_key = file.header().file_key(&key)?;
    // Standard output may lose the content, so this program does not call `client.finish`. An
    // invitation or a one-time file then works again for 24 hours.
    file.decrypt(&file_key, io::stdout())?;
    Ok(())
}
