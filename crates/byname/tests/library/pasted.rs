//! Armor, keys and names as people paste them.

use std::io::Read;

use byname::{
    Authority, EncryptOptions,
    ErrorKind::{BadSignature, InvalidArmor, InvalidIdentity, Malformed, WrongObject},
    Identity, Keyring, PublicParams, SignOptions, Signature, VerifyOptions,
    file::FileReader,
    text::surrounds_armor,
};

use crate::fixture::{ACME, assert_fails, data, id, key, params, time, to, utf16};

/// Each form of `text`, and whether it has other text around it.
fn pasted(text: &str) -> Vec<(Vec<u8>, bool)> {
    let each_line =
        |start: &str, end: &str| text.lines().flat_map(|it| [start, it, end]).collect::<String>();
    let alone = [
        each_line("> ", "\r\n"),
        each_line(">> > ", "\n>\n"),
        each_line("| ", " \n\n"),
        each_line("\t\u{a0}", "\u{200b}\n"),
        format!("```\n{text}```\n"),
        text.replace("-----", "—–"),
    ];
    let surrounded = [
        format!("Grüße, Kim - here it is:\n\n{text}"),
        format!("{text}\n-- \nLee"),
        format!("Lee wrote: \"{}\" ...", &text[text.find("-----BEGIN").unwrap()..].trim_end()),
    ];
    let wide = utf16(&format!("\u{feff}{}", surrounded[0]), u16::to_be_bytes);
    let forms = alone
        .map(|it| (it.into(), false))
        .into_iter()
        .chain(surrounded.map(|it| (it.into(), true)));
    forms.chain([(wide, true)]).collect()
}

/// As CI variables and JSON strings hold text.
fn on_one_line(text: &str) -> [String; 4] {
    [
        text.replace('\n', " "),
        text.replace('\n', ""),
        text.replace('\n', "\\n"),
        format!("{text:?}"),
    ]
}

fn armored(plaintext: &[u8]) -> String {
    let mut file = Vec::new();
    byname::encrypt_stream(&[to("kim")], plaintext, &mut file, EncryptOptions::new().armor(true))
        .unwrap();
    String::from_utf8(file).unwrap()
}

/// Gives at most 997 bytes at a time, so that characters and markers are cut.
struct Trickle<'a>(&'a [u8]);

impl Read for Trickle<'_> {
    fn read(&mut self, buffer: &mut [u8]) -> std::io::Result<usize> {
        self.0.by_ref().take(997).read(buffer)
    }
}

fn decrypt(file: &[u8]) -> byname::Result<(Vec<u8>, bool)> {
    let (reader, mut plaintext) = (FileReader::pasted(Trickle(file))?, Vec::new());
    let (file_key, text_around) = (reader.header().file_key(&key("kim"))?, reader.text_around());
    reader.decrypt(&file_key, &mut plaintext).map(|()| (plaintext, text_around.is_found()))
}

#[test]
fn a_pasted_file_opens_and_tells_of_the_text_around_it() {
    for plaintext in [data(5), data(200_000)] {
        let text = armored(&plaintext);
        let forms = on_one_line(&text).map(|it| (it.into(), false));
        for (number, (file, has_text)) in pasted(&text).into_iter().chain(forms).enumerate() {
            assert!(decrypt(&file).unwrap() == (plaintext.clone(), has_text), "form {number}");
            assert!(byname::decrypt(&key("kim"), &file).is_err(), "form {number}");
        }
        assert_fails(
            decrypt(format!("{text}\nOr:\n{text}").as_bytes()),
            InvalidArmor,
            "two blocks",
        );
        let cut = &text[..text.len() - 100];
        for file in
            [cut.into(), format!("{cut}\n[Message clipped]"), format!("{cut}\n-- \nLee\n--")]
        {
            assert!(matches!(decrypt(file.as_bytes()).unwrap_err().kind(), InvalidArmor));
        }
    }
}

#[test]
fn signatures_and_public_files_are_read_however_they_are_pasted() {
    let signature =
        byname::sign(&key("kim"), b"report", SignOptions::at(time("2027-03-01"))).unwrap();
    let (signature, public) = (signature.serialize(), params().serialize());
    for (file, has_text) in pasted(&signature) {
        assert_eq!(Signature::parse(&file).unwrap().serialize(), signature);
        assert_eq!(surrounds_armor(&file), has_text);
    }
    for (file, has_text) in pasted(&public) {
        assert_eq!(PublicParams::parse(&file).unwrap().serialize(), public);
        assert_eq!(surrounds_armor(&file), has_text);
    }
    assert_fails(PublicParams::parse(public.repeat(2)), InvalidArmor, "two blocks");
    assert_fails(PublicParams::parse(format!("Hello\n{signature}")), WrongObject, "a signature");

    let retired: String = crate::fixture::OTHER
        .public_params()
        .serialize()
        .lines()
        .flat_map(|it| ["# ", it, "\n"])
        .collect();
    assert_eq!(PublicParams::parse(retired + &public).unwrap().serialize(), public);
}

#[test]
fn files_that_lost_their_line_breaks_load() {
    let keys = [key("kim"), key(r#"{"id":"STORAGE-1 #2"}"#)].map(|it| it.serialize().to_string());
    let quoted = ["> ", "\t"].map(|start| keys.concat().replace('\n', &format!("\n{start}")));
    for file in on_one_line(&keys.concat()).into_iter().chain(quoted) {
        let keyring = Keyring::parse(&file).unwrap();
        assert!(
            keyring.identity_keys().iter().map(|it| it.serialize().to_string()).eq(keys.clone())
        );
    }
    assert_fails(
        Keyring::parse(format!("Your key:\n{}", keys[0])),
        Malformed,
        "neither a key nor a comment",
    );
    for file in on_one_line(&params().serialize()) {
        assert_eq!(PublicParams::parse(file).unwrap().fingerprint(), params().fingerprint());
    }
    for file in on_one_line(&ACME.serialize()) {
        assert_eq!(Authority::parse(file).unwrap().serialize(), ACME.serialize());
    }
    let unmarked = utf16(&keys[0], u16::to_le_bytes);
    assert_fails(Keyring::parse(unmarked), Malformed, "UTF-16 with no byte order mark");
}

#[test]
fn a_signed_text_with_other_white_space_is_refused_as_such() {
    let (signer, at) = (key("kim"), time("2027-03-01"));
    let verify = |signed: &str, given: &str| {
        let signature = byname::sign(&signer, signed.as_bytes(), SignOptions::at(at)).unwrap();
        byname::verify(params(), None, given.as_bytes(), &signature, VerifyOptions::at(at))
    };
    let forms = ["a\nb", "a\nb\n", "a\r\nb", "a\r\nb\r\n"];
    for signed in forms {
        for given in
            forms.into_iter().chain(["a\nb \n\n", "\u{feff}a\nb"]).filter(|&it| it != signed)
        {
            assert_fails(verify(signed, given), BadSignature, "only white space differs");
        }
        assert_fails(
            verify(signed, "a\nc\n"),
            BadSignature,
            "the message, the context or the signer differs",
        );
    }
}

#[test]
fn plain_text_is_cleaned_and_json_is_not() {
    let (kim, international) = ("kim@example.org", "kim@xn--bcher-kva.example");
    for (typed, meant) in [
        ("'kim@example.org'", kim),
        ("“Kim@example.org”.", kim),
        ("kim@example.org.", kim),
        ("\"Kim <kim@example.org.>\"", kim),
        ("'sensor-17'", "sensor-17"),
        ("o'neil@example.org", "o'neil@example.org"),
        ("v1.", "v1."),
        ("@kim:example.org", "@kim:example.org"),
        ("kim@bücher.example", international),
        ("Kim <KIM@BU\u{308}CHER。example>", international),
        ("kim@XN--BCHER-KVA.example", international),
        ("kim@straße.example", "kim@xn--strae-oqa.example"),
    ] {
        assert_eq!(id(typed).id(), meant, "{typed}");
    }
    for typed in [
        "kim @example.org",
        "kim@ example.org",
        "kim@@example.org",
        "kim@",
        "kim＠example.org",
        "kim@example..org",
        "'kim@example.org",
        "kim@example.org>",
        "(kim@example.org)",
        "kim@bü%cher.example",
        "o’neil@example.org",
        "kim@example.org”",
        "kim@subsidiary.exam...",
        "j?rgen@example.org",
        "SMTP:kim@example.org",
    ] {
        assert_fails(Identity::parse(typed), InvalidIdentity, "mistyped email address");
        assert_eq!(id(&format!(r#"{{"id":"{typed}"}}"#)).id(), typed);
    }
    let old = Identity::from_id("kim@BÜCHER.example")
        .unwrap()
        .with_epoch("2027".parse().unwrap())
        .unwrap();
    let ids: Vec<_> = old
        .spellings()
        .iter()
        .inspect(|it| assert_eq!(it.epoch(), old.epoch()))
        .map(Identity::id)
        .collect();
    assert_eq!(ids, [international, "kim@bücher.example", "kim@bÜcher.example"]);
    assert_eq!(Identity::from_id("kim@ｅxample.org").unwrap().spellings().len(), 1);
}
