use proptest::{prelude::*, test_runner::RngSeed};

use super::List;
use crate::failure::Result;

fn identities(text: &str, columns: &[&str]) -> Result<Vec<String>> {
    let columns: Vec<String> = columns.iter().map(|&name| name.into()).collect();
    let mut found = Vec::new();
    List::parse("list".into(), text.as_bytes(), &columns)?
        .for_each(|row| row.identity().map(|identity| found.push(identity.as_str().into())))?;
    Ok(found)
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
    ] {
        let found = identities(text, &[]).unwrap();
        assert_eq!(found, [r#"{"id":"kim@x.org"}"#, r#"{"id":"lee@x.org"}"#], "{text:?}");
    }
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
        ("email,dept\nkim@x.org,a\n", &[][..], "line 1: this line has several fields"),
        ("kim@x.org\na@x.org, b@x.org\n", &[], "line 2: this line has several fields"),
        ("E-mail\nkim@x.org\n", &[], "line 1: \"E-mail\" looks like a title"),
        ("kim\nmax\nid\nlee\n", &[], "line 3 looks like a header row with an id column"),
        (
            "kim@x.org\nid,name\nlee@x.org,Lee\n",
            &[],
            "line 2 looks like a header row with an id column",
        ),
        ("sn1,NO\nsn2,ID\nsn3,US\n", &[], "line 2 looks like a header row with an id column"),
        ("id,site\nsn1,oslo\nsite,id\nrome,sn2\n", &[], "line 3: the header row is repeated"),
        ("id,size\nkim,\"5 in\nlee,b\nmax,\"7 in\n", &[], "line 2: a quoted cell starts here"),
        ("kim@x.org # boss\n", &[], "line 1: this has an email address mixed with other text"),
        (
            "id,name\nkim@x.org;Kim\n",
            &[],
            "line 2: this has an email address mixed with other text",
        ),
        ("Staff list\n\nkim@x.org\n", &[], "line 1: \"Staff list\" looks like a title"),
        ("[\n\"kim@x.org\"\n]\n", &[], "line 1: this is a JSON array"),
        ("id,dept\nkim,\"a\nb\"\n\n,b\n", &[], "line 5: this row has no id"),
        ("dept,id\nSales, EU,kim\n", &[], "line 2: this row has more cells"),
        ("id,dept\nkim,\"a\nlee,b\n", &[], "line 2: a quoted cell starts here"),
        ("id,n\nkim,1\nTotal,1\n", &[], "line 3: \"Total\" looks like a total"),
        ("id,n\nkim,1\n\nExported on Monday\n", &[], "line 4: \"Exported on Monday\" looks like"),
        ("id,ID\na,b\n", &[], "two columns are called id"),
        ("id,dept\na,b\n", &["room"], "no column is called room; the columns are id, dept"),
        ("kim\n", &["room"], "--columns needs a header row"),
        ("id,dept\n\n", &[], "the list has no identities"),
        ("PK\x03\x04", &[], "this is a spreadsheet workbook"),
    ] {
        let failure = identities(text, columns).unwrap_err().to_string();
        assert!(failure.contains(cause), "{text:?}: {failure}");
    }
}

proptest! {
    #![proptest_config(ProptestConfig {
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::with_cases(2000)
    })]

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
    fn any_text_gives_identities_or_a_cause(text in "(id|[aé@,;\t\r\n\"#{} \u{feff}]){0,30}") {
        match identities(&text, &[]) {
            Ok(found) => prop_assert!(!found.is_empty()),
            Err(failure) => prop_assert!(!failure.to_string().is_empty()),
        }
    }
}
