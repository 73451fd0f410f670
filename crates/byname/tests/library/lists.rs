//! Lists as mail programs, directories and spreadsheets write them.

use byname::{
    Error,
    list::{Columns, List},
};
use proptest::prelude::*;

use crate::fixture::{X25519_RECIPIENT, resaved, seeded_cases};

/// The canonical identities and the notes, or the first fault.
fn read(file: &[u8], columns: &Columns) -> Result<(Vec<String>, Vec<String>), String> {
    let (mut found, mut place) = (Vec::new(), String::new());
    let list = List::parse(file, columns).map_err(|error| error.to_string())?;
    let notes = list.for_each(|line, row| {
        let identity =
            row.and_then(|it| it.identity()).inspect_err(|_| place = format!("line {line}: "));
        identity.map(|it| found.push(it.as_str().into()))
    });
    notes.map(|notes| (found, notes)).map_err(|error: Error| format!("{place}{error}"))
}

fn identities(text: &str, attributes: &[&str]) -> Result<Vec<String>, String> {
    let attributes = attributes.iter().map(|&name| name.into()).collect();
    read(text.as_bytes(), &Columns { attributes, ..Columns::default() }).map(|it| it.0)
}

fn notes(text: &str) -> String {
    read(text.as_bytes(), &Columns::default()).unwrap().1.join("; ")
}

fn ids<const N: usize>(ids: [&str; N]) -> Vec<String> {
    ids.map(|id| format!(r#"{{"id":"{id}"}}"#)).into()
}

#[test]
fn every_layout_gives_the_same_identities() {
    for text in [
        "kim@x.org\nlee@x.org\n",
        "\r\n  Kim@X.org \r\n\r\n\tlee@x.org",
        "kim@x.org\rlee@x.org\r",
        "\u{feff}kim@x.org\n\u{feff}lee@x.org\n",
        "# staff\nLee, Kim <kim@x.org>\n{\"id\": \"lee@x.org\"}\n",
        "\"Lee, Kim <kim@x.org>\"\n\"\"\n\"{\"\"id\"\":\"\"lee@x.org\"\"}\"\n",
        "kim@x.org;;\n;;\nlee@x.org;;\n",
        "ID\nkim@x.org\nlee@x.org\n",
        "All staff\n\nid\nkim@x.org\nid\nlee@x.org\n",
        "name,Id\n\"Lee, Kim\",kim@x.org\n,\n\nLee,lee@x.org\n",
        "sep=;\nid;pay\nkim@x.org;1,5\nlee@x.org;2,5\n",
        "Staff, 2027\t\n\t\n ID \tnote\nkim@x.org\t\"two\nlines\"\nlee@x.org\t5\" disk\n",
        "\"dept\", \"id\"\n\"a\", \"kim@x.org\"\n# a comment\n\"dept\", \"id\"\nb, lee@x.org,,\n",
        "```csv\nid,dept\nkim@x.org\nLee <lee@x.org>\n```\n",
        "Staff\nid\nkim@x.org\nlee@x.org\n",
        "id,name\nkim@x.org,Kim\n  #max@x.org,Max\nlee@x.org,Lee\n",
        "#,id\n#1,kim@x.org\n#2,lee@x.org\n",
        // Columns that are known by their content.
        "name,email\nKim Park,kim@x.org\nLee Rao,lee@x.org\n",
        "Vorname,Name,E-Mail 1,E-Mail 2\nKim,Park,kim@x.org,\nLee,Rao,lee@x.org,\n",
        "Équipe;;\n;;\nNom;Courriel;Note\nKim;KIM@x.org;\n;;\nLee;lee@x.org\n",
        "upn,mail\nkim@x.org,Kim@x.org\nlee@x.org,lee@x.org\n",
        "id,manager\nkim@x.org,max@x.org\nlee@x.org,max@x.org\n",
        "Exported by max@x.org on Monday\n名前\tメール\nキム\tkim@x.org\n名前\tメール\nリー\tlee@x.org\n",
        "| Name | Mail |\n| --- | --- |\n| Kim | kim@x.org |\n| Lee | lee@x.org |\n",
        "#TYPE Selected.User\n\"UserPrincipalName\"\n\"kim@x.org\"\n\"lee@x.org\"\n",
        "Our staff\nE-mail address,,\nkim@x.org,,\nlee@x.org,,\n",
        "Mail\n----\nkim@x.org\nlee@x.org\n",
        // To lines.
        "\"Park, Kim\" <kim@x.org>; Rao, Lee <lee@x.org>\n",
        "To: Park, Kim <kim@x.org>, Lee Rao <lee@x.org>",
        "An: kim@x.org\nCc: 'lee@x.org';\n",
        "To:kim@x.org,\n\tlee@x.org\n",
        "kim@x.org\tlee@x.org",
        "To: \"Park,\n Kim\" <kim@x.org>; van Rao, Lee Ann\n <lee@x.org>\n",
        "Park, Kim <kim@x.org>; Rao,\nLee <lee@x.org>\n",
        "Park, Kim\n<kim@x.org>; 'lee@x.org' <lee@x.org>.\n",
        "kim@x.org (Kim; HR), =?UTF-8?Q?L=C3=A9e?= <lee@x.org>",
        "Kim <kim@x.org<mailto:kim@x.org>>\nCc:lee@x.org",
        "收件人：kim@x.org、lee@x.org",
        "#,Name,Email\n1,Kim,kim@x.org,\n2,Lee,lee@x.org,\n",
        "mailto:kim@x.org\n‘lee@x.org’\n",
    ] {
        for file in resaved(&text.replace("\r\n", "\n").replace('\u{feff}', ""))
            .into_iter()
            .chain([text.into()])
        {
            let found = read(&file, &Columns::default()).map(|it| it.0);
            assert_eq!(found, Ok(ids(["kim@x.org", "lee@x.org"])), "{text:?}");
        }
    }
}

#[test]
fn what_was_chosen_or_skipped_is_told() {
    assert_eq!(notes("id,site\nSN-1,north\n"), "");
    assert_eq!(
        notes("Serial No.,site\nSN-1,north\n"),
        r#"took the identities from the column "Serial No.""#
    );
    assert_eq!(
        notes("Staff list\n# 2027\nE-mail\nkim@x.org\n"),
        r#"took the identities from the column "E-mail"; skipped the title or comment "Staff list", and 1 more"#
    );
    assert_eq!(notes("Login\nklee\njpark\n"), r#"took as a name, and not as a heading: "Login""#);
    assert!(notes("id\nSN-1\nSN-2\nSumme\n").ends_with(r#"unlike the others: "Summe""#));
    assert!(notes("kim, Jo <jo@x.org>").ends_with(r#"the address after it: "kim""#));
    assert!(notes("kim@x.org\nlee.x.org\n").ends_with(r#"no email address: "lee.x.org""#));
}

#[test]
fn any_column_can_be_named() {
    let text = b"Report\nupn,Object ID,id,Ort\nkim@x.org,a,0b1f6c52-0001,Ulm\n";
    for (name, id) in [(" UPN", "kim@x.org"), ("id", "0b1f6c52-0001"), ("ort", "Ulm")] {
        let columns = Columns { id: Some(name.into()), ..Columns::default() };
        assert_eq!(read(text, &columns).unwrap().0, ids([id]));
    }
    let columns = Columns { id: Some("Gerät".into()), ..Columns::default() };
    assert_eq!(read("GERÄT\nSN-1\n".as_bytes(), &columns), Ok((ids(["SN-1"]), vec![])));
    assert!(read(text, &columns).unwrap_err().contains("no column is called Gerät"));
    // A column that is in use is no candidate.
    let found = identities("id,owner\nSN-1,kim@x.org\n", &["owner"]).unwrap();
    assert_eq!(found, [r#"{"id":"SN-1","owner":"kim@x.org"}"#]);
}

#[test]
fn serials_stay_as_they_are() {
    for text in ["id,site\n=\"000123\",a\n\"=\"\"000124\"\"\",b\n", "=\"000123\"\n'000124\n"] {
        assert_eq!(identities(text, &[]).unwrap(), ids(["000123", "000124"]));
    }
    let serials = ["8901260123456780000", "8901260123456780017", "12E45", "356938035643800"];
    assert_eq!(identities(&serials.join("\n"), &[]).unwrap(), ids(serials));
}

#[test]
fn only_the_cells_that_are_used_must_decode() {
    let file = b"id;Stra\xdfe;name\r\nkim@x.org;a;M\xfcller\r\n";
    assert_eq!(read(file, &Columns::default()).unwrap().0, ids(["kim@x.org"]));
    assert_eq!(read(b"M\xfcller <kim@x.org>; b@x.org", &Columns::default()).unwrap().0.len(), 2);
    let with_name = Columns { attributes: vec!["name".into()], ..Columns::default() };
    for fault in [read(file, &with_name), read(b"n,mail\na,m\xfc@x.org\n", &Columns::default())] {
        let fault = fault.unwrap_err();
        assert!(fault.starts_with("line 2") && fault.contains("UTF-8"), "{fault}");
    }
}

#[test]
fn a_long_header_row_is_not_read_again_for_each_row() {
    let padded = format!("{}id,n\n{}", " ".repeat(900_000), "a,b\n".repeat(100_000));
    assert_eq!(identities(&padded, &[]).unwrap().len(), 100_000);
}

#[test]
fn a_recipient_string_is_an_entry() {
    let text = format!("name,key\nKim,kim@x.org\nSafe,{X25519_RECIPIENT}\n");
    let mut kinds = Vec::new();
    let list = List::parse(text.as_bytes(), &Columns::default()).unwrap();
    list.for_each(|_, row| row.map(|it| kinds.push(it.is_recipient_string()))).unwrap();
    assert_eq!(kinds, [false, true]);
}

#[test]
fn columns_become_attributes_only_when_asked_for() {
    let text = "id,Dept,room\nkim,007,1\nlee,,2\n";
    assert_eq!(identities(text, &[]).unwrap(), [r#"{"id":"kim"}"#, r#"{"id":"lee"}"#]);
    assert_eq!(
        identities(text, &["dept"]).unwrap(),
        [r#"{"dept":"007","id":"kim"}"#, r#"{"id":"lee"}"#]
    );
}

#[test]
fn an_attribute_with_a_meaning_keeps_it_in_any_case() {
    let found = identities("ID,EPOCH,site\nkim,2027,x\n", &["Epoch", "Site"]).unwrap();
    assert_eq!(found, [r#"{"Site":"x","epoch":"2027","id":"kim"}"#]);
}

#[test]
fn a_json_line_is_no_header_row() {
    let line = r#"{"id":"kim","tags":["a","id","b"]}"#;
    assert_eq!(identities(line, &[]).unwrap(), [line]);
}

#[test]
fn what_is_ambiguous_is_refused_with_its_line() {
    for (text, columns, cause) in [
        ("mail,id\nkim@x.org,0b1f6c52-0001\n", &[][..], r#"any of the columns "mail", "id""#),
        ("a,b\nkim@x.org,\nlee@x.org,max@x.org\n", &[], r#"any of the columns "a", "b""#),
        ("Serial,Owner\nSN-1,kim@x.org\n", &[], "any of the columns"),
        (
            "name,mail\nKim,kim@x.org\nLee,\n",
            &[],
            r#"line 3: this row has nothing in the column "mail""#,
        ),
        ("name,mail\nKim,kim@x.org\nLee,lee\n", &[], r#"line 3: "lee" is not an email address"#),
        ("name,mail\nKim,kim@x.org\nLee,lee @x.org\n", &[], "line 3: \"lee @x.org\" is a mistyped"),
        ("Gerät;Ort\nSN-1;Ulm\n", &[], "line 1: this line has several fields"),
        (
            "kim@x.org,Kim\nlee@x.org,Lee\n",
            &[],
            r#"line 1: this line has several fields, and "Kim" has no"#,
        ),
        ("Kim Lee; Jo Park", &[], "line 1: this line has several fields"),
        ("Kim Lee; Jo <jo@x.org>", &[], r#""Kim Lee" has no address"#),
        ("Kim Lee, Jo Park <jo@x.org>, a@x.org", &[], r#""Kim Lee" has no address"#),
        ("a@x.org (Ann, b@x.org", &[], "list of them"),
        ("a@x.org: b@x.org, c@x.org", &[], "not every address"),
        ("A <a@x.org> B <b@x.org>; c@x.org", &[], "list of them"),
        ("From: max@x.org\nTo: kim@x.org\n", &[], "may name a mail's sender"),
        ("Van: max@x.org\nAan: kim@x.org\n", &[], "\"Van\" may name a mail's sender"),
        ("To: undisclosed-recipients:;", &[], "line 1: this line has"),
        ("kim@x.org,max@x.org\nlee@x.org,max@x.org\n", &[], "line 2: this is a table of addresses"),
        ("Kim Lee,kim @x.org\nJo Park,jo@x.org\n", &[], "line 1: this line has several fields"),
        ("Name,Email,Manager\nKim,,max@x.org\n", &[], r#"any of the columns "Email", "Manager""#),
        ("Device Serial Number,Assigned User\nSN-1,kim@x.org\n", &[], "any of the columns"),
        ("id,note\nkim@x.org,\"\nlee@x.org,\"\n", &[], "line 2: a quoted cell starts here"),
        ("site,serial\nUlm,SN-1\nTotal,1\n", &[], "line 3: \"Total\" looks like a total"),
        ("id,site\nSN-1,a\nNULL,b\n", &[], "line 3: \"NULL\" looks like"),
        ("id,site\nSN-1,a\n#Н/Д,b\n", &[], "spreadsheet's error"),
        (
            "# Name   Serial\n----   ------\nPC-1   SN-1\n",
            &[],
            "line 2: this table's columns are lined up",
        ),
        ("8901234567890120\n8901234567890130\n8901234567890131\n", &[], "has rounded"),
        ("Mitarbeiter\nkim@x.org\n", &[], r#"line 1: "Mitarbeiter" may be a title or a heading"#),
        ("Inventar\nSN-1\nSN-2\n", &[], r#"line 1: "Inventar" may be"#),
        ("Name\nkim\nlee\n", &[], r#"line 1: "Name" may be"#),
        ("kim@x.org\nlee@x.org\n2 rows\n", &[], r#"line 3: "2 rows" looks like a total"#),
        (
            "id,site\n3.56938E+14,north\n",
            &[],
            "line 2: \"3.56938E+14\" is a number that a spreadsheet has rounded",
        ),
        ("SN-1\n3,57E+14\n", &[], "line 2: \"3,57E+14\" is a number"),
        ("id;n\n4e+14;1\n", &[], "has rounded"),
        (
            "id\n8901260123456780000\n8901260123456790000\n",
            &[],
            "line 2: \"8901260123456780000\" is a number",
        ),
        ("id,site\nSN-1,north\n#N/A,south\n", &[], "line 3: #N/A is a spreadsheet's error"),
        ("SN-1\n#WERT!\n", &[], "line 2: #WERT! is a spreadsheet's error"),
        ("id,site\nSN-1,#REF!\n", &["site"], "line 2: #REF! is a spreadsheet's error"),
        ("id,site\n=A1&B1,north\n", &[], "formula"),
        ("\nbegin:vcard\nEMAIL:kim@x.org\nend:vcard\n", &[], "this is a vCard file"),
        ("k\0i\0m\0", &[], "save the list as UTF-8"),
        ("kim\nmax\nid\nlee\n", &[], "line 3 looks like a header row"),
        ("kim@x.org\nid,name\nlee@x.org,Lee\n", &[], "line 2 looks like a header row"),
        ("sn1,NO\nsn2,ID\nsn3,US\n", &[], "line 2 looks like a header row"),
        ("id,site\nsn1,oslo\nsite,id\nrome,sn2\n", &[], "line 3: the header row is repeated"),
        ("id,size\nkim,\"5 in\nlee,b\nmax,\"7 in\n", &[], "line 2: a quoted cell starts here"),
        ("kim@x.org # boss\n", &[], "is a mistyped email address, or has other text"),
        ("id,name\nkim@x.org;Kim\n", &[], "is a mistyped email address, or has other text"),
        ("Staff list\n\nkim@x.org\n", &[], "line 1: \"Staff list\" may be a title"),
        ("[\n\"kim@x.org\"\n]\n", &[], "line 1: this is a JSON array"),
        ("id,dept\nkim,\"a\nb\"\n\n,b\n", &[], "line 5: this row has nothing in the column"),
        ("dept,id\nSales, EU,kim\n", &[], "line 2: this row has more cells"),
        ("id,dept\nkim,\"a\nlee,b\n", &[], "line 2: a quoted cell starts here"),
        ("id,n\nkim,1\nTotal,1\n", &[], "line 3: \"Total\" looks like a total"),
        ("id,n\nkim,1\n\nExported on Monday\n", &[], "line 4: \"Exported on Monday\" looks like"),
        ("id,ID\na,b\n", &[], "any of the columns"),
        ("id,dept\na,b\n", &["room"], "no column is called room; the columns are \"id\", \"dept\""),
        ("kim\n", &["room"], "the list has no header row"),
        ("id,dept\n\n", &[], "the list has no identities"),
        ("PK\x03\x04", &[], "this is a spreadsheet workbook"),
    ] {
        let failure = identities(text, columns).unwrap_err();
        assert!(failure.contains(cause), "{text:?}: {failure}");
    }
}

proptest! {
    #![proptest_config(seeded_cases(2000))]

    #[test]
    fn whatever_a_csv_writer_saves_is_read_back(
        rows in prop::collection::vec(("[a-h]{1,8}", "[a-z,;\t\n\" é]{0,8}"), 1..6),
        separator in prop::sample::select(&b",;\t"[..]),
    ) {
        let mut writer = csv::WriterBuilder::new().delimiter(separator).from_writer(Vec::new());
        writer.write_record(["note", "ID"]).unwrap();
        for (id, note) in &rows {
            writer.write_record([note, id]).unwrap();
        }
        let text = String::from_utf8(writer.into_inner().unwrap()).unwrap();
        let expected: Vec<_> = rows.iter().map(|(id, _)| format!(r#"{{"id":"{id}"}}"#)).collect();
        prop_assert_eq!(identities(&text, &[]).unwrap(), expected);
    }

    #[test]
    fn no_address_of_a_to_line_is_lost(
        people in prop::collection::vec((0..5_usize, "[a-h]{1,8}@x\\.org"), 2..6),
        separator in prop::sample::select(&["; ", ", ", ";\n", ",\n "][..]),
    ) {
        let names = ["", "Kim ", "\"Park, Kim\" ", "Park, Kim ", "\"a; (b\" "];
        let entries: Vec<_> = people.iter().map(|(name, id)| format!("{}<{id}>", names[*name])).collect();
        let expected: Vec<_> = people.iter().flat_map(|(_, id)| ids([id])).collect();
        prop_assert_eq!(identities(&format!("To: {}", entries.join(separator)), &[]), Ok(expected));
    }
}
