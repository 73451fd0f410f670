//! As much of a mail server as shows what was sent. The system tests use a real one.

use std::time::Duration;

use tokio::{
    io::{AsyncBufReadExt, AsyncWriteExt, BufReader},
    net::{TcpListener, TcpStream},
    sync::mpsc,
};

pub struct Mailbox {
    /// The section `[mail]`.
    pub config: String,
    mails: mpsc::UnboundedReceiver<String>,
}

impl Mailbox {
    pub async fn start() -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let address = listener.local_addr().unwrap();
        let (sender, mails) = mpsc::unbounded_channel();
        tokio::spawn(async move {
            while let Ok((stream, _)) = listener.accept().await {
                tokio::spawn(converse(stream, sender.clone()));
            }
        });
        Self {
            config: format!("[mail]\nurl = 'smtp://{address}'\nsender = 'keys@a.test'\n"),
            mails,
        }
    }

    /// The code in the next mail, which must be for `address`.
    pub async fn code_for(&mut self, address: &str) -> String {
        let mail = tokio::time::timeout(Duration::from_secs(60), self.mails.recv()).await;
        let mail = mail.unwrap().unwrap();
        assert!(mail.contains(&format!("To: {address}\n")), "{mail}");
        mail.lines().find_map(|line| line.strip_prefix("    ")).unwrap().into()
    }
}

async fn converse(
    mut stream: TcpStream,
    mails: mpsc::UnboundedSender<String>,
) -> std::io::Result<()> {
    let (reader, mut writer) = stream.split();
    let (mut lines, mut mail) = (BufReader::new(reader).lines(), None::<String>);
    writer.write_all(b"220 ready\r\n").await?;
    while let Some(line) = lines.next_line().await? {
        match (&mut mail, &*line) {
            (None, "DATA") => mail = Some(String::new()),
            (Some(_), ".") => _ = mails.send(mail.take().unwrap()),
            (Some(text), _) => {
                text.extend([&line, "\n"]);
                continue;
            }
            (None, _) => {}
        }
        writer.write_all(if mail.is_some() { b"354 ok\r\n" } else { b"250 ok\r\n" }).await?;
    }
    Ok(())
}
