use byname::{KeyUse, Recipient, file::FileReader};
use byname_client::{ErrorKind, RequestedKey};

use crate::fixture::{Fault::*, *};

const KIM_0: &str = r#"{"id":"kim"}"#;
const KIM_1: &str = r#"{"$generation":1,"id":"kim"}"#;
const KIM_2: &str = r#"{"$generation":2,"id":"kim"}"#;

#[test]
fn only_earlier_decryption_keys_of_the_same_identity_may_come_with_a_key() {
    let world = World::new([authority()]);
    let fetch = |asked, reply| {
        world.fail(0, &[reply]);
        let mut client = world.client([invitation()]);
        let keys = world.run(client.fetch_generations(&world.params(), &asking_for(asked)));
        let generations = |keys: Vec<byname::IdentityKey>| {
            keys.iter().map(|it| it.identity().generation()).collect()
        };
        keys.map(generations).map_err(|error| error.kind())
    };
    let all = AnswerWithOthers(KIM_2, &[KIM_0, KIM_1], KeyUse::Decrypt);
    assert_eq!(fetch("kim", all), Ok(vec![2, 1, 0]));
    for (asked, reply) in [
        (KIM_1, AnswerFor(KIM_2)),
        (KIM_1, AnswerFor(KIM_0)),
        ("kim", AnswerWithOthers(KIM_1, &["lee"], KeyUse::Decrypt)),
        ("kim", AnswerWithOthers(KIM_1, &[KIM_2], KeyUse::Decrypt)),
        ("kim", AnswerWithOthers(KIM_1, &[KIM_0], KeyUse::Both)),
    ] {
        assert_eq!(fetch(asked, reply), Err(ErrorKind::WrongAnswer));
    }
}

#[test]
fn an_old_file_gets_its_own_generation_and_a_notice() {
    let world = World::new([authority()]);
    for (name, notices) in [(KIM_2, 0), (KIM_0, 1), (KIM_1, 2)] {
        let file =
            byname::encrypt(&[Recipient::new(&world.params(), &id(name)).unwrap()], b"").unwrap();
        let file = FileReader::new(&file[..]).unwrap();
        world.fail(0, &[AnswerWithOthers(KIM_2, &[KIM_1, KIM_0], KeyUse::Decrypt)]);
        let mut client = world.client([invitation()]);
        let key =
            world.run(client.fetch_for_file(file.header(), &RequestedKey::default())).unwrap();
        assert_eq!((key.identity().as_str(), world.notices.borrow().len()), (name, notices));
    }
    assert!(world.notices.borrow()[0].starts_with("EndedGeneration"));
}
