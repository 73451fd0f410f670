//! A ceremony. An input is a binary message or state.

use std::sync::LazyLock;

use byname::ceremony::{Ceremony, Message, Step};

use crate::{Outcome, Target, reference::text, stored::read};

/// A message has one encoding, and none but the stored ones lets a step succeed.
pub const TARGET: Target = Target { name: "ceremony", check, seeds };

static STATE: LazyLock<Vec<u8>> = LazyLock::new(|| read("ceremony-v1/holder-1/ceremony.state"));
static HOLDER: LazyLock<Ceremony> = LazyLock::new(|| Ceremony::parse(&*STATE).unwrap());
static MESSAGES: LazyLock<[Vec<u8>; 3]> = LazyLock::new(|| {
    ["hello", "dealing", "confirmation"]
        .map(|step| text::dearmor(&read(&format!("ceremony-v1/holder-1/{step}-2.txt"))))
});

fn seeds() -> Vec<Vec<u8>> {
    [&MESSAGES[..], &[text::dearmor(&STATE)]].concat()
}

fn check(input: &[u8]) -> Outcome {
    if let Ok(state) = Ceremony::parse(text::armor("BYNAME CEREMONY SECRET STATE", input)) {
        assert_eq!(Ceremony::parse(&*state.serialize()).unwrap().serialize(), state.serialize());
        return Some(());
    }
    let file = text::armor("BYNAME CEREMONY MESSAGE", input);
    let message = Message::parse(&file).ok()?;
    assert_eq!(message.serialize(), file);

    let is_stored = MESSAGES.iter().any(|it| it == input);
    let (step, messages) = (message.step(), [message]);
    let succeeds = match step {
        Step::Hello => Ceremony::parse(&*STATE).unwrap().set_roster(&messages).is_ok(),
        Step::Dealing => Ceremony::parse(&*STATE).unwrap().check(&messages).is_ok(),
        _ => HOLDER.finish(&messages).is_ok(),
    };
    // The state has its own dealing too.
    assert!(
        succeeds == is_stored || (step == Step::Dealing && messages[0].sender().number == Some(1))
    );
    Some(())
}
