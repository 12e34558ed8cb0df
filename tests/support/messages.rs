//! Checks what errors say.

use std::fmt::Display;

/// Asserts that it failed, with a message that has each of these words.
#[track_caller]
pub fn refused<T, E: Display>(outcome: Result<T, E>, words: &[&str]) -> E {
    let Err(error) = outcome else { panic!("it succeeded, but should fail with {words:?}") };
    let message = error.to_string();
    assert!(words.iter().all(|word| message.contains(word)), "{words:?} should be in: {message}");
    error
}
